#include "lib/table/writer.h"

typedef struct {
    NtBatch *batch;
    gboolean done;
    GCond changed;
    GError *error;
} Group;

struct NtWriter {
    NtStore *store;
    GMutex lock;
    Group *gathering; /* NULL until someone commits */
    GCond wanted;
    GThread *thread;
    gboolean stopping;
    gsize bytes;
};

static void group_clear(gpointer group)
{
    g_clear_error(&((Group *)group)->error);
    g_cond_clear(&((Group *)group)->changed);
}

/* A thread of its own, because those that commit may have given way, and queries wait for it. */
static gpointer write_groups(gpointer data)
{
    NtWriter *writer = data;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&writer->lock);
    while (!writer->stopping) {
        Group *group = g_steal_pointer(&writer->gathering);
        if (!group) {
            g_cond_wait(&writer->wanted, &writer->lock);
            continue;
        }
        g_mutex_unlock(&writer->lock);
        nt_store_put(writer->store, group->batch, &group->error);
        g_clear_pointer(&group->batch, nt_batch_free);
        g_mutex_lock(&writer->lock);
        group->done = TRUE;
        g_cond_broadcast(&group->changed);
    }
    return NULL;
}

NtWriter *nt_writer_new(NtStore *store)
{
    NtWriter *writer = g_new0(NtWriter, 1);
    writer->store = store;
    g_mutex_init(&writer->lock);
    g_cond_init(&writer->wanted);
    writer->thread = g_thread_new("writer", write_groups, writer);
    return writer;
}

void nt_writer_free(NtWriter *writer)
{
    g_mutex_lock(&writer->lock);
    writer->stopping = TRUE;
    g_cond_signal(&writer->wanted);
    g_mutex_unlock(&writer->lock);
    g_thread_join(writer->thread);
    g_cond_clear(&writer->wanted);
    g_mutex_clear(&writer->lock);
    g_free(writer);
}

gboolean nt_writer_commit(NtWriter *writer, NtBatch *batch, GError **error)
{
    gsize bytes = nt_batch_bytes(batch);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&writer->lock);
    if (writer->gathering) {
        g_rc_box_acquire(writer->gathering);
    } else {
        writer->gathering = g_rc_box_new0(Group);
        writer->gathering->batch = nt_batch_new();
        g_cond_init(&writer->gathering->changed);
        g_cond_signal(&writer->wanted);
    }
    Group *group = writer->gathering;
    nt_batch_absorb(group->batch, batch);
    writer->bytes += bytes;

    while (!group->done)
        g_cond_wait(&group->changed, &writer->lock);

    writer->bytes -= bytes;
    gboolean ok = group->error == NULL;
    if (!ok)
        g_propagate_error(error, g_error_copy(group->error));
    g_rc_box_release_full(group, group_clear);
    return ok;
}

gsize nt_writer_bytes(NtWriter *writer)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&writer->lock);
    return writer->bytes;
}
