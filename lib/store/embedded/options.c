#include "lib/store/embedded/options.h"

enum {
    MIB = 1024 * 1024,
    BLOOM_BITS = 10,
    LOG_LEVEL_HEADER = 5,
};

rocksdb_options_t *nt_embedded_database_options(void)
{
    rocksdb_options_t *options = rocksdb_options_create();
    rocksdb_options_set_create_if_missing(options, 1);
    rocksdb_options_set_create_missing_column_families(options, 1);
    rocksdb_options_set_max_background_jobs(options, (int)MAX(g_get_num_processors(), 3));
    rocksdb_options_set_max_total_wal_size(options, 64 * MIB);
    rocksdb_options_set_write_buffer_size(options, 8 * MIB);
    rocksdb_env_t *shared = rocksdb_create_default_env();
    rocksdb_env_lower_thread_pool_cpu_priority(shared);
    rocksdb_env_destroy(shared);
    rocksdb_options_set_keep_log_file_num(options, 3);
    rocksdb_options_set_bytes_per_sync(options, MIB / 2);
    /* RocksDB 7.8 aborts when it writes to its text log after that has once met a full disk. So the
     * log holds only the options, written at the start. Faults still reach us as failed calls. */
    rocksdb_options_set_info_log_level(options, LOG_LEVEL_HEADER);
    rocksdb_options_set_max_manifest_file_size(options, 64 * MIB);
    /* A torn last record was never acknowledged. Damage before it must not be skipped in silence.
     */
    rocksdb_options_set_wal_recovery_mode(options,
                                          rocksdb_tolerate_corrupted_tail_records_recovery);
    return options;
}

static void set_table_format(rocksdb_options_t *options, NtFamily family, rocksdb_cache_t *cache)
{
    gboolean is_scanned = family == NT_FAMILY_JOURNAL || family == NT_FAMILY_IMAGES;
    rocksdb_block_based_table_options_t *table = rocksdb_block_based_options_create();
    rocksdb_block_based_options_set_block_cache(table, cache);
    rocksdb_block_based_options_set_block_size(table, is_scanned ? 32 * 1024 : 4 * 1024);
    rocksdb_block_based_options_set_format_version(table, 5);
    /* Reads ask for rows, so the filter holds rows and not whole keys. */
    rocksdb_block_based_options_set_whole_key_filtering(table, 0);
    rocksdb_block_based_options_set_filter_policy(table,
                                                  rocksdb_filterpolicy_create_bloom(BLOOM_BITS));
    rocksdb_options_set_block_based_table_factory(options, table);
    rocksdb_block_based_options_destroy(table);
    rocksdb_options_set_prefix_extractor(
        options, rocksdb_slicetransform_create_fixed_prefix(nt_families[family].row_bytes));
    rocksdb_options_set_compression(options, is_scanned ? rocksdb_zstd_compression
                                                        : rocksdb_lz4_compression);
    rocksdb_options_set_compression_options(options, -14, 1, 0, 0);
}

rocksdb_options_t *nt_embedded_family_options(NtFamily family, rocksdb_cache_t *cache)
{
    rocksdb_options_t *options = rocksdb_options_create();
    set_table_format(options, family, cache);
    rocksdb_options_set_write_buffer_size(options, 16 * MIB);
    rocksdb_options_set_max_write_buffer_number(options, 3);
    rocksdb_options_set_memtable_prefix_bloom_size_ratio(options, 0.02);
    rocksdb_options_set_level0_slowdown_writes_trigger(options, 48);
    rocksdb_options_set_level0_stop_writes_trigger(options, 96);
    rocksdb_options_set_level_compaction_dynamic_level_bytes(options, 1);

    if (family == NT_FAMILY_JOURNAL) {
        /* Every flush spans all devices, so levels would compress each chunk again and again. */
        rocksdb_options_set_compaction_style(options, rocksdb_universal_compaction);
        rocksdb_options_set_level0_file_num_compaction_trigger(options, 12);
        rocksdb_universal_compaction_options_t *merging =
            rocksdb_universal_compaction_options_create();
        rocksdb_universal_compaction_options_set_size_ratio(merging, 100);
        rocksdb_universal_compaction_options_set_min_merge_width(merging, 4);
        rocksdb_universal_compaction_options_set_max_size_amplification_percent(merging, 2000);
        rocksdb_options_set_universal_compaction_options(options, merging);
        rocksdb_universal_compaction_options_destroy(merging);
    }
    if (family == NT_FAMILY_IMAGES) {
        rocksdb_options_set_enable_blob_files(options, 1);
        rocksdb_options_set_min_blob_size(options, 1024);
        rocksdb_options_set_blob_compression_type(options, rocksdb_zstd_compression);
    }
    return options;
}
