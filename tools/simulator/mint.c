#include "tools/simulator/mint.h"

#include "tools/simulator/random.h"

/* Even prefixes are old notes, and odd ones new. */
#define NUMBERS G_GUINT64_CONSTANT(100000000)

/* Two letters, the first in front and the second in one of the next three places. */
static void spell_yuan(guint prefix, const char number[8], NtSerial *serial)
{
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUWXYZ";
    guint place = 1 + prefix / 625;
    serial->chars[0] = letters[prefix % 25];
    memcpy(serial->chars + 1, number, place - 1);
    serial->chars[place] = letters[prefix / 25 % 25];
    memcpy(serial->chars + place + 1, number + place - 1, 9 - place);
    serial->len = 10;
}

/* Series, Reserve Bank, number, and a block letter or a replacement's star. */
static void spell_dollar(guint prefix, const char number[8], NtSerial *serial)
{
    serial->chars[0] = "JKLMNPQR"[prefix % 8];
    serial->chars[1] = 'A' + prefix / 8 % 12;
    memcpy(serial->chars + 2, number, 8);
    serial->chars[10] = "ABCDEFGHIJKLMNPQRSTUVWXY*"[prefix / 96];
    serial->len = 11;
}

/* The last digit makes the digits and the letters' ASCII codes add up to a multiple of nine. */
static void spell_euro(guint prefix, const char number[8], NtSerial *serial)
{
    serial->chars[0] = "EFMNPRSTUVWXYZ"[prefix % 14];
    serial->chars[1] = 'A' + prefix / 14 % 6;
    serial->chars[2] = '0' + prefix / 84;
    memcpy(serial->chars + 3, number, 8);
    guint sum = serial->chars[0] + serial->chars[1];
    for (int i = 2; i < 11; i++)
        sum += serial->chars[i] - '0';
    serial->chars[11] = '9' - sum % 9;
    serial->len = 12;
}

const SimCurrency *sim_currency_find(const char *code)
{
    static const SimCurrency currencies[] = {
        {"CNY",
         480,
         25 * 25 * 3,
         {100, 100, 100, 100, 100, 50, 20, 10},
         "2005",
         "2015",
         spell_yuan},
        {"USD", -300, 8 * 12 * 25, {20, 20, 20, 20, 100, 50, 10, 5}, "", "", spell_dollar},
        {"EUR", 60, 14 * 6 * 10, {50, 50, 50, 20, 20, 100, 10, 5}, "", "", spell_euro},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(currencies); i++)
        if (g_ascii_strcasecmp(code, currencies[i].code) == 0)
            return &currencies[i];
    return NULL;
}

static gboolean coprime(guint64 a, guint64 b)
{
    return b ? coprime(b, a % b) : a == 1;
}

static SimWalk start_walk(guint64 size, guint64 *random)
{
    SimWalk walk = {size, size / 1000 * 618 + sim_random(random) % (size / 10000), 0};
    walk.at = sim_random(random) % size;
    while (!coprime(walk.step, size))
        walk.step++;
    return walk;
}

static SimNote next_place(SimWalk *walk, guint stride, guint prefix_parity)
{
    walk->at = (walk->at + walk->step) % walk->size;
    guint64 place = walk->at * stride;
    return (place / NUMBERS * 2 + prefix_parity) * NUMBERS + place % NUMBERS;
}

void sim_mint_init(SimMint *mint, const SimCurrency *currency, guint64 *random)
{
    guint64 half = currency->prefixes / 2 * NUMBERS;
    mint->old_notes = start_walk(half, random);
    mint->runs = start_walk(half / SIM_RUN_NOTES, random);
    mint->next_new = 0;
}

SimNote sim_mint_old(SimMint *mint)
{
    return next_place(&mint->old_notes, 1, 0);
}

SimNote sim_mint_new(SimMint *mint)
{
    if (mint->next_new % SIM_RUN_NOTES == 0)
        mint->next_new = next_place(&mint->runs, SIM_RUN_NOTES, 1);
    return mint->next_new++;
}

NtSerial sim_note_serial(const SimCurrency *currency, SimNote note)
{
    char digits[8];
    guint number = note % NUMBERS;
    for (int i = 7; i >= 0; i--, number /= 10)
        digits[i] = (char)('0' + number % 10);
    NtSerial serial = {0};
    currency->spell(note / NUMBERS, digits, &serial);
    return serial;
}

static gboolean is_new(SimNote note)
{
    return note / NUMBERS % 2 == 1;
}

guint sim_note_value(SimNote note)
{
    return is_new(note) ? 0 : sim_mix(note / SIM_RUN_NOTES) % 8;
}

const char *sim_note_edition(const SimCurrency *currency, SimNote note)
{
    /* Only the largest yuan note has a 2015 edition. */
    gboolean newer = is_new(note) || (sim_note_value(note) < 4 && note / NUMBERS % 8 != 0);
    return newer ? currency->new_edition : currency->old_edition;
}
