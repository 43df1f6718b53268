#include "tools/simulator/scanner.h"

#include "tools/simulator/random.h"

enum {
    EXAMPLES_PER_KIND = 5,
    PARTLY_READ_PER_10000 = 70,
    MISREAD_PER_10000 = 30,
};

void sim_scanner_init(SimScanner *scanner, const SimPlan *plan, const SimHandlers *handlers)
{
    *scanner = (SimScanner){.plan = plan, .handlers = handlers, .random = sim_mix(~plan->seed)};
    for (gsize i = 0; i < G_N_ELEMENTS(scanner->values); i++)
        g_snprintf(scanner->values[i], sizeof scanner->values[i], "%u", plan->currency->values[i]);
}

/* A stain covers neighbouring characters; now and then, too many for an index. */
static void smudge(SimScanner *scanner, NtSerial *serial)
{
    static const guint8 widths[] = {1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 5};
    guint width = widths[sim_below(&scanner->random, sizeof widths)];
    memset(serial->chars + sim_below(&scanner->random, serial->len - width + 1), NT_SERIAL_UNREAD,
           width);
}

/* Takes one digit for another that looks like it. */
static void confuse(SimScanner *scanner, NtSerial *serial)
{
    guint at;
    do
        at = sim_below(&scanner->random, serial->len);
    while (!g_ascii_isdigit(serial->chars[at]));
    serial->chars[at] = "8778168138"[serial->chars[at] - '0'];
}

static void offer_example(SimScanner *scanner, SimExample kind, const NtSerial *printed,
                          const NtSerial *read_as)
{
    if (scanner->examples[kind] < EXAMPLES_PER_KIND &&
        nt_serial_unread(read_as) <= NT_SERIAL_UNREAD_INDEXED_MAX) {
        scanner->examples[kind]++;
        scanner->handlers->example(kind, printed, read_as, scanner->handlers->user_data);
    }
}

/* Half-way through, chance has had its turn at giving each kind of example. */
static gboolean is_overdue(const SimScanner *scanner, SimExample kind, SimNote note)
{
    return scanner->examples[kind] == 0 && note & SIM_SEEN_EXACTLY &&
           scanner->sightings > scanner->plan->notes / 2;
}

void sim_scanner_read(SimScanner *scanner, NtRecord *record, guint device, SimNote *note)
{
    const SimCurrency *currency = scanner->plan->currency;
    SimNote number = SIM_NUMBER(*note);
    NtSerial printed = record->serial = sim_note_serial(currency, number);
    record->text[NT_TEXT_VALUE] = nt_slice_of_text(scanner->values[sim_note_value(number)]);
    record->text[NT_TEXT_EDITION] = nt_slice_of_text(sim_note_edition(currency, number));

    guint luck = *note & SIM_CLONE ? G_MAXUINT : sim_below(&scanner->random, 10000);
    SimExample kind = SIM_EXAMPLE_PAID_OUT;
    if (luck < PARTLY_READ_PER_10000 || is_overdue(scanner, SIM_EXAMPLE_PARTLY_READ, *note)) {
        kind = SIM_EXAMPLE_PARTLY_READ;
        smudge(scanner, &record->serial);
    } else if (luck < PARTLY_READ_PER_10000 + MISREAD_PER_10000 ||
               is_overdue(scanner, SIM_EXAMPLE_MISREAD, *note)) {
        kind = SIM_EXAMPLE_MISREAD;
        confuse(scanner, &record->serial);
    } else {
        *note |= SIM_SEEN_EXACTLY;
    }
    gboolean paid_out = record->event == NT_EVENT_WITHDRAWAL && record->outcome == NT_OUTCOME_NONE;
    if (*note & SIM_SEEN_EXACTLY && (kind != SIM_EXAMPLE_PAID_OUT || paid_out))
        offer_example(scanner, kind, &printed, &record->serial);
    scanner->sightings++;
    scanner->handlers->record(record, device, &printed, scanner->handlers->user_data);
}
