#include "sink/http/audit.h"
#include "lib/base/error.h"
#include "lib/store/embedded/embedded.h"
#include "sink/audit/log.h"
#include "sink/audit/verify.h"
#include "tests/unit/support/fixtures.h"

#include <criterion/criterion.h>

static char *folder;
static NtStore *store;
static NtSigningKey key;

/* The real store's methods, but for a put that counts, and fails when told to. */
static NtStoreMethods methods;
static const NtStoreMethods *real;
static enum {
    WORKS,
    FAILS,
    LANDS_BUT_FAILS
} put_mode;
static guint puts_made;

static gboolean faulty_put(NtStore *base, const NtBatch *sorted, GError **error)
{
    puts_made++;
    if (put_mode != FAILS && !real->put(base, sorted, error))
        return FALSE;
    return put_mode == WORKS || nt_fail(error, NT_ERROR_UNAVAILABLE, "injected");
}

static void set_up(void)
{
    folder = fixture_folder_new();
    nt_signing_key_generate(&key);
    assert_ok(store =
                  nt_embedded_open(&(NtEmbeddedOptions){folder, 1 << 20}, NT_KEYS_SALTED, &error));
    real = store->methods;
    methods = *real;
    methods.put = faulty_put;
    store->methods = &methods;
}

static void tear_down(void)
{
    nt_store_close(store);
    fixture_folder_free(folder);
}

TestSuite(audit, .init = set_up, .fini = tear_down, .timeout = 60);

static gboolean append(NtAuditLog *log, GError **error)
{
    g_autoptr(json_t) entry = json_pack("{ss}", "user", "ann");
    return nt_audit_log_append(log, entry, error);
}

static NtHead write_chain(const NtSigningKey *signer, guint entries)
{
    NtAuditLog *log = nt_audit_log_new(store, signer);
    for (guint i = 0; i < entries; i++)
        assert_ok(append(log, &error));
    NtHead head = nt_audit_log_head(log);
    nt_audit_log_close(log);
    return head;
}

/* A NULL `fault` expects an intact chain. Returns its length. */
static guint64 expect(const NtHead *head, const char *kept, const char *fault)
{
    g_autoptr(GPtrArray) chains = NULL;
    assert_ok(chains = nt_audit_verify(store, &key, kept, &error));
    for (guint i = 0; i < chains->len; i++) {
        const NtChainReport *chain = chains->pdata[i];
        if (g_str_equal(chain->head.chain, head->chain)) {
            cr_assert_str_eq(chain->fault ? chain->fault : "intact", fault ? fault : "intact");
            return chain->head.entries;
        }
    }
    cr_assert_fail("the chain is not reported");
    return 0;
}

typedef struct {
    const NtHead *head;
    guint64 entry;
    gboolean edit;
} Tampering;

static gboolean tamper_with_cell(const NtCell *cell, gpointer user_data)
{
    const Tampering *tampering = user_data;
    NtGroup group = nt_group_open(cell);
    if (!g_str_equal(group.head.chain, tampering->head->chain) ||
        group.head.entries + 1 != tampering->entry)
        return TRUE;
    g_autofree guint8 *value = g_memdup2(cell->value.data, cell->value.len);
    value[cell->value.len - 3] = 'a'; /* "ann" becomes "ana" */
    g_autoptr(NtBatch) batch = nt_batch_new();
    nt_batch_add(batch, NT_FAMILY_REGISTRY, cell->row.data, cell->qualifier,
                 nt_slice(value, cell->value.len));
    assert_ok((tampering->edit ? nt_store_put : nt_store_remove)(store, batch, &error));
    return FALSE;
}

static void tamper(const NtHead *head, guint64 entry, gboolean edit)
{
    NtRegistryRow start = nt_registry_row(NT_KIND_AUDIT_ENTRIES, NULL);
    Tampering tampering = {head, entry, edit};
    assert_ok(nt_registry_scan(store, &start, 1, tamper_with_cell, &tampering, &error));
}

static void remove_anchor(NtKind kind, const NtHead *head)
{
    NtRegistryRow row = nt_registry_row(kind, head->chain);
    g_autoptr(NtBatch) batch = nt_batch_new();
    nt_batch_add(batch, NT_FAMILY_REGISTRY, row.bytes, nt_slice(NULL, 0), nt_slice(NULL, 0));
    assert_ok(nt_store_remove(store, batch, &error));
}

Test(audit, names_an_edit_a_removal_and_a_truncation)
{
    NtHead head = write_chain(&key, 9);
    cr_assert_eq(expect(&head, NULL, NULL), 9);
    tamper(&head, 9, FALSE);
    tamper(&head, 8, FALSE);
    expect(&head, NULL, "entries 8 to 9 are missing from its end");
    tamper(&head, 5, FALSE);
    expect(&head, NULL, "entry 5 is missing");
    tamper(&head, 3, TRUE);
    expect(&head, NULL, "entry 3 was altered");
    tamper(&head, 1, FALSE);
    expect(&head, NULL, "entry 1 is missing from its start");
}

Test(audit, a_later_chain_or_a_kept_head_shows_a_chain_removed_whole)
{
    NtHead heads[] = {write_chain(&key, 1), write_chain(&key, 1)};
    g_autofree char *kept = nt_head_format(&heads[1]);
    for (guint i = 0; i < 2; i++) {
        tamper(&heads[i], 1, FALSE);
        remove_anchor(NT_KIND_AUDIT_START, &heads[i]);
        remove_anchor(NT_KIND_AUDIT_END, &heads[i]);
        expect(&heads[i], i ? kept : NULL, "entry 1 is missing from its end");
    }
}

Test(audit, a_chain_built_without_the_key_is_refused)
{
    NtSigningKey other;
    nt_signing_key_generate(&other);
    NtHead head = write_chain(&other, 2);
    expect(&head, NULL, "entry 1 was altered");
}

Test(audit, failed_writes_leave_no_hole_and_no_fork)
{
    NtAuditLog *log = nt_audit_log_new(store, &key);
    assert_ok(append(log, &error));
    g_autoptr(GRand) rng = g_rand_new_with_seed(4);
    for (guint i = 0, acknowledged = 1; i < 60; i++) {
        put_mode = g_rand_int_range(rng, WORKS, LANDS_BUT_FAILS + 1);
        cr_assert_eq(append(log, NULL), put_mode == WORKS);
        acknowledged += put_mode == WORKS;
        NtHead head = nt_audit_log_head(log);
        cr_assert_geq(expect(&head, NULL, NULL), acknowledged);
    }
    put_mode = WORKS;
    nt_audit_log_close(log);
}

Test(audit, a_call_costs_one_write_and_fails_without_it)
{
    static const NtRoute route = {"GET", "/v1/trace", NT_ROLE_TELLER, NULL, "", 0};
    NtSink sink = {.audit_log = nt_audit_log_new(store, &key)};
    NtCall *call = nt_call_new(&sink);
    call->route = &route;
    call->is_audited = TRUE;
    assert_ok(nt_call_audit(call, 200, NULL, &error));
    puts_made = 0;
    assert_ok(nt_call_audit(call, 200, NULL, &error));
    cr_assert_eq(puts_made, 1);
    put_mode = FAILS;
    assert_fails_with(nt_call_audit(call, 200, NULL, &error), "audit log cannot be written");
    put_mode = WORKS;
    nt_call_free(call);
    nt_audit_log_close(sink.audit_log);
}

static gboolean copy_cell_while_logging(const NtCell *cell, gpointer user_data)
{
    gpointer *copy_and_log = user_data;
    nt_batch_add(copy_and_log[0], NT_FAMILY_REGISTRY, cell->row.data, cell->qualifier, cell->value);
    return append(copy_and_log[1], NULL);
}

Test(audit, a_copy_made_by_falling_kind_while_sinks_run_verifies)
{
    NtAuditLog *log = nt_audit_log_new(store, &key);
    assert_ok(append(log, &error));
    g_autoptr(NtBatch) copy = nt_batch_new();
    gpointer copy_and_log[] = {copy, log};
    for (int kind = 'z'; kind >= 'A'; kind--) {
        NtRegistryRow start = nt_registry_row((NtKind)kind, NULL);
        assert_ok(
            nt_registry_scan(store, &start, 1, copy_cell_while_logging, copy_and_log, &error));
        if (kind == NT_KIND_AUDIT_START || kind == NT_KIND_AUDIT_END)
            write_chain(&key, 2);
    }
    nt_audit_log_close(log);
    tear_down();
    NtSigningKey same = key;
    set_up();
    assert_ok(nt_store_put(store, copy, &error));
    g_autoptr(GPtrArray) chains = NULL;
    assert_ok(chains = nt_audit_verify(store, &same, NULL, &error));
    cr_assert_eq(chains->len, 3);
    for (guint i = 0; i < chains->len; i++)
        cr_assert_null(((NtChainReport *)chains->pdata[i])->fault);
}
