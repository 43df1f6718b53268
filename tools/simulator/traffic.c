/* Notes move between piles: the public, each branch's vault, an ATM's cassette and deposit bin,
 * and the van between branches. Each move is an event on one device. */
#include "tools/simulator/traffic.h"

#include "tools/simulator/random.h"
#include "tools/simulator/scanner.h"

enum {
    BRANCH_DEVICES = 7,
    PILE_NOTES_MAX = 4000,
    PUBLIC_NOTES_MAX = 100000,
    BATCH_NOTES_MIN = 40,
    BATCH_NOTES_MAX = 1000,
    CUSTOMER_NOTES_MAX = 30,
    NOTES_PER_CLONE = 1000000,
    DAY_SECONDS = 24 * 3600,
    OPENS_AT = 8 * 3600,
    OPEN_SECONDS = 12 * 3600,
};

typedef enum {
    ATM,
    COUNTER,
    SORTER,
} Kind;

static const Kind branch_kinds[BRANCH_DEVICES] = {ATM, COUNTER, SORTER, ATM, ATM, COUNTER, ATM};

typedef struct {
    GArray *cassette, *bin;
    char name[SIM_DEVICE_NAME_BYTES];
} Device;

typedef struct {
    const SimPlan *plan;
    guint64 random;
    SimMint mint;
    SimScanner scanner;
    Device *devices;
    GPtrArray *vaults;
    GArray *public, *van, *hand;
    guint batch_notes;
    guint64 events;
} Bank;

void sim_device_name(guint device, char name[SIM_DEVICE_NAME_BYTES])
{
    static const char *const prefixes[] = {"ATM", "CNT", "SRT"};
    g_snprintf(name, SIM_DEVICE_NAME_BYTES, "%s-%04u",
               prefixes[branch_kinds[device % BRANCH_DEVICES]], device + 1);
}

static GArray *new_pile(void)
{
    return g_array_new(FALSE, FALSE, sizeof(SimNote));
}

static SimNote *notes_of(const GArray *pile)
{
    return &g_array_index(pile, SimNote, 0);
}

static gboolean chance(Bank *bank, guint percent)
{
    return sim_below(&bank->random, 100) < percent;
}

static void hold(Bank *bank, SimNote note)
{
    g_array_append_val(bank->hand, note);
}

static void take_top(Bank *bank, GArray *pile, guint count)
{
    for (; count && pile->len; count--) {
        hold(bank, notes_of(pile)[pile->len - 1]);
        g_array_set_size(pile, pile->len - 1);
    }
}

static void take_new(Bank *bank, guint count)
{
    while (count--)
        hold(bank, sim_mint_new(&bank->mint));
}

/* What the pile lacks, and `percent_unseen` of the rest, are notes that we have not met. */
static void take_mixed(Bank *bank, GArray *pile, guint count, guint percent_unseen)
{
    while (count--) {
        if (pile->len == 0 || chance(bank, percent_unseen)) {
            hold(bank, sim_mint_old(&bank->mint));
        } else {
            guint at = sim_below(&bank->random, pile->len);
            hold(bank, notes_of(pile)[at]);
            g_array_remove_index_fast(pile, at);
        }
    }
}

/* A full pile forgets a note: it has left for good. */
static void put(Bank *bank, GArray *pile, SimNote note)
{
    if (pile->len < (pile == bank->public ? PUBLIC_NOTES_MAX : PILE_NOTES_MAX))
        g_array_append_val(pile, note);
    else
        notes_of(pile)[sim_below(&bank->random, pile->len)] = note;
}

/* Traffic is spread over opening hours. Clocks differ a little, and tick in FSN's two seconds. */
static gint64 time_now_ms(const Bank *bank, guint device)
{
    const SimPlan *plan = bank->plan;
    gint64 offset = plan->currency->offset_minutes * 60, end = plan->end_ms / 1000 + offset;
    gint64 open =
        end / DAY_SECONDS * OPEN_SECONDS + CLAMP(end % DAY_SECONDS - OPENS_AT, 0, OPEN_SECONDS - 1);
    open -=
        (gint64)((plan->notes - bank->scanner.sightings) * plan->days * OPEN_SECONDS / plan->notes);
    open -= (gint64)(sim_mix(device + 1) % 20);
    gint64 local = open / OPEN_SECONDS * DAY_SECONDS + OPENS_AT + open % OPEN_SECONDS;
    return (MIN(local, end) / 2 * 2 - offset) * 1000;
}

typedef struct {
    NtRecord record;
    char text[NT_TEXTS][32];
} Event;

G_GNUC_PRINTF(3, 4) static void set_text(Event *event, NtText field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(event->text[field], sizeof event->text[field], format, arguments);
    va_end(arguments);
    event->record.text[field] = nt_slice_of_text(event->text[field]);
}

static void start_event(Bank *bank, guint device, NtEvent kind, Event *event)
{
    event->record = (NtRecord){.event = kind,
                               .time_ms = time_now_ms(bank, device),
                               .offset_minutes = (gint16)bank->plan->currency->offset_minutes};
    event->record.text[NT_TEXT_DEVICE] = nt_slice_of_text(bank->devices[device].name);
    set_text(event, NT_TEXT_BRANCH, "BR-%03u", device / BRANCH_DEVICES + 1);
    bank->events++;
}

static void describe_business(Bank *bank, guint device, Event *event)
{
    NtEvent kind = event->record.event;
    gboolean for_customer = kind == NT_EVENT_DEPOSIT || kind == NT_EVENT_WITHDRAWAL;
    gboolean at_atm = branch_kinds[device % BRANCH_DEVICES] == ATM;
    event->record.text[NT_TEXT_CURRENCY] = nt_slice_of_text(bank->plan->currency->code);
    if (kind != NT_EVENT_COUNT && kind != NT_EVENT_SORT)
        set_text(event, NT_TEXT_TRANSACTION, "TX%010" G_GUINT64_FORMAT, bank->events);
    if (!for_customer || !at_atm)
        set_text(event, NT_TEXT_OPERATOR, "OP-%04u",
                 device / BRANCH_DEVICES * 4 + sim_below(&bank->random, 4) + 1);
    if (at_atm)
        set_text(event, NT_TEXT_CONTAINER, "CAS-%04u-%c", device + 1,
                 kind == NT_EVENT_DEPOSIT || kind == NT_EVENT_UNLOAD ? 'B' : 'A');
    else if (!for_customer && kind != NT_EVENT_COUNT)
        set_text(event, NT_TEXT_CONTAINER, "%s-%08" G_GUINT64_FORMAT,
                 kind == NT_EVENT_SORT ? "BDL" : "BAG", bank->events);
    if (!for_customer)
        return;
    /* No card scheme starts with 0000. */
    set_text(event, NT_TEXT_ACCOUNT, "0000%012u", sim_below(&bank->random, 5000000));
    guint amount = 0;
    for (guint i = 0; i < bank->hand->len; i++)
        amount += bank->plan->currency->values[sim_note_value(SIM_NUMBER(notes_of(bank->hand)[i]))];
    set_text(event, NT_TEXT_AMOUNT, "%u", amount);
}

static NtVerdict judge(Bank *bank, NtEvent kind, SimNote note)
{
    if (kind == NT_EVENT_SORT && chance(bank, 4))
        return NT_VERDICT_UNFIT;
    if (kind == NT_EVENT_DEPOSIT && !(note & SIM_CLONE) && sim_below(&bank->random, 2000) == 0)
        return NT_VERDICT_SUSPECT;
    return NT_VERDICT_GENUINE;
}

/* Runs the notes in hand through the device. The sound ones end in `destination`, if any. */
static void run_event(Bank *bank, guint device, NtEvent kind, GArray *destination)
{
    GArray *hand = bank->hand;
    g_array_set_size(hand, MIN(hand->len, bank->plan->notes - bank->scanner.sightings));
    Event event;
    start_event(bank, device, kind, &event);
    describe_business(bank, device, &event);
    if (kind == NT_EVENT_WITHDRAWAL && bank->devices[device].bin &&
        sim_below(&bank->random, 500) == 0) {
        event.record.outcome = NT_OUTCOME_RETRACTED;
        destination = bank->devices[device].bin;
    }
    for (guint i = 0; i < hand->len; i++) {
        SimNote note = notes_of(hand)[i];
        event.record.verdict = judge(bank, kind, note);
        sim_scanner_read(&bank->scanner, &event.record, device, &note);
        if (destination && event.record.verdict == NT_VERDICT_GENUINE)
            put(bank, destination, note);
    }
    g_array_set_size(hand, 0);
}

static void report_status(Bank *bank, guint device)
{
    static const char *const statuses[] = {"in service", "cassette low", "note jam cleared",
                                           "safe door opened"};
    Event event;
    start_event(bank, device, NT_EVENT_STATUS, &event);
    set_text(&event, NT_TEXT_STATUS, "%s",
             statuses[sim_below(&bank->random, G_N_ELEMENTS(statuses))]);
    const SimHandlers *handlers = bank->scanner.handlers;
    if (!bank->plan->without_status)
        handlers->record(&event.record, device, &event.record.serial, handlers->user_data);
}

/* An ATM is loaded with new notes, or with the vault's notes of the value that it pays. */
static void service_atm(Bank *bank, guint device, GArray *vault)
{
    Device *atm = &bank->devices[device];
    take_top(bank, atm->bin, atm->bin->len);
    run_event(bank, device, NT_EVENT_UNLOAD, vault);
    const guint *values = bank->plan->currency->values;
    for (guint i = chance(bank, 60) ? vault->len : 0; i-- && bank->hand->len < bank->batch_notes;) {
        if (values[sim_note_value(SIM_NUMBER(notes_of(vault)[i]))] == values[0]) {
            hold(bank, notes_of(vault)[i]);
            g_array_remove_index_fast(vault, i);
        }
    }
    take_new(bank, bank->batch_notes - bank->hand->len);
    run_event(bank, device, NT_EVENT_LOAD, atm->cassette);
}

static void use_atm(Bank *bank, guint device, GArray *vault)
{
    Device *atm = &bank->devices[device];
    guint count = 1 + sim_below(&bank->random, CUSTOMER_NOTES_MAX);
    if (chance(bank, 2))
        report_status(bank, device);
    if (atm->cassette->len < count)
        service_atm(bank, device, vault);
    if (chance(bank, 65)) {
        take_top(bank, atm->cassette, count);
        run_event(bank, device, NT_EVENT_WITHDRAWAL, bank->public);
    } else {
        take_mixed(bank, bank->public, count, 60);
        run_event(bank, device, NT_EVENT_DEPOSIT, atm->bin);
    }
}

static void use_counter(Bank *bank, guint device, GArray *vault)
{
    guint count = 1 + sim_below(&bank->random, 2 * CUSTOMER_NOTES_MAX);
    if (chance(bank, 60)) {
        take_mixed(bank, bank->public, count, 60);
        run_event(bank, device, NT_EVENT_DEPOSIT, vault);
    } else {
        gboolean pays = chance(bank, 70);
        take_mixed(bank, vault, count, 0);
        run_event(bank, device, pays ? NT_EVENT_WITHDRAWAL : NT_EVENT_COUNT,
                  pays ? bank->public : vault);
    }
}

static void use_sorter(Bank *bank, guint device, GArray *vault)
{
    guint count = MIN(bank->batch_notes, 100);
    if (chance(bank, 40)) {
        take_mixed(bank, vault, count, 0);
        run_event(bank, device, NT_EVENT_SORT, vault);
    } else if (chance(bank, 60)) {
        take_mixed(bank, vault, count, 0);
        run_event(bank, device, NT_EVENT_TRANSFER_OUT, bank->van);
    } else {
        take_top(bank, bank->van, chance(bank, 50) ? count : 0);
        take_new(bank, count - bank->hand->len);
        run_event(bank, device, NT_EVENT_TRANSFER_IN, vault);
    }
}

/* Three copies of one serial are paid in at once, at the ATMs of different branches. */
static void pass_clones(Bank *bank)
{
    SimNote note = sim_mint_old(&bank->mint);
    guint branches = bank->vaults->len, first = sim_below(&bank->random, branches);
    for (guint copy = 0; copy < 3; copy++) {
        hold(bank, note | SIM_CLONE);
        run_event(bank, (first + copy) % branches * BRANCH_DEVICES, NT_EVENT_DEPOSIT, NULL);
    }
    const SimHandlers *handlers = bank->scanner.handlers;
    NtSerial serial = sim_note_serial(bank->plan->currency, note);
    handlers->example(SIM_EXAMPLE_CLONED, &serial, &serial, handlers->user_data);
}

static void open_bank(Bank *bank, const SimPlan *plan, const SimHandlers *handlers)
{
    *bank = (Bank){
        .plan = plan,
        .random = sim_mix(plan->seed),
        .devices = g_new0(Device, plan->devices),
        .vaults = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
        .public = new_pile(),
        .van = new_pile(),
        .hand = new_pile(),
        .batch_notes = CLAMP(plan->notes / plan->devices / 20, BATCH_NOTES_MIN, BATCH_NOTES_MAX),
    };
    sim_mint_init(&bank->mint, plan->currency, &bank->random);
    sim_scanner_init(&bank->scanner, plan, handlers);
    for (guint i = 0; i < plan->devices; i++) {
        sim_device_name(i, bank->devices[i].name);
        if (branch_kinds[i % BRANCH_DEVICES] == ATM) {
            bank->devices[i].cassette = new_pile();
            bank->devices[i].bin = new_pile();
        }
        if (i % BRANCH_DEVICES == 0)
            g_ptr_array_add(bank->vaults, new_pile());
    }
}

static void close_bank(Bank *bank)
{
    for (guint i = 0; i < bank->plan->devices; i++) {
        g_clear_pointer(&bank->devices[i].cassette, g_array_unref);
        g_clear_pointer(&bank->devices[i].bin, g_array_unref);
    }
    g_free(bank->devices);
    g_ptr_array_unref(bank->vaults);
    g_array_unref(bank->public);
    g_array_unref(bank->van);
    g_array_unref(bank->hand);
}

void sim_traffic_run(const SimPlan *plan, const SimHandlers *handlers)
{
    static void (*const use[])(Bank *, guint, GArray *) = {use_atm, use_counter, use_sorter};
    Bank bank;
    open_bank(&bank, plan, handlers);
    guint64 clones = 3 + plan->notes / NOTES_PER_CLONE, passed = 0;
    for (guint64 turn = 0, done; (done = bank.scanner.sightings) < plan->notes; turn++) {
        if (handlers->should_stop && handlers->should_stop(done, handlers->user_data))
            break;
        /* Each device has a turn first, so that none is silent by chance. */
        guint device = turn < plan->devices ? (guint)turn : sim_below(&bank.random, plan->devices);
        if (passed < clones && done + 3 <= plan->notes &&
            done > plan->notes / (clones + 1) * (passed + 1)) {
            pass_clones(&bank);
            passed++;
        }
        GArray *vault = bank.vaults->pdata[device / BRANCH_DEVICES];
        use[branch_kinds[device % BRANCH_DEVICES]](&bank, device, vault);
    }
    close_bank(&bank);
}
