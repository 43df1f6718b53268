/* What a fuzz target defines, and what it may use. */
#pragma once

#include "lib/block/records.h"
#include "lib/read/captures.h"

/* Each target defines these two. The second calls fuzz_seed() with inputs to start from. */
void fuzz_one(NtSlice input);
void fuzz_make_seeds(void);

/* The seed is the byte `mode` and then `input`. Most targets choose their parser by that byte. */
void fuzz_seed(guint8 mode, NtSlice input);
/* Takes the first byte off `input`. */
guint8 fuzz_take_mode(NtSlice *input);

/* Small files (GBytes) of each format, from the simulator. Only while seeds are made. */
GPtrArray *fuzz_samples(void);
/* Gives each of their records to `take`. */
void fuzz_sample_records(NtRecordFunc take, gpointer user_data);
/* A new packer with the records of one sample. */
NtPacker *fuzz_pack(NtSlice sample);

/* A stream of the bytes, for fclose(). */
FILE *fuzz_open(NtSlice bytes);
/* Reads captures, and requires each record to be sound and normal. */
gboolean fuzz_read_captures(NtSlice bytes, NtReadOptions options, NtRecordFunc take,
                            gpointer user_data);

void fuzz_require_sound(const NtRecord *record);
/* Compares all but the serial, the time received, the vendor's bytes and the image. */
void fuzz_require_same_fields(const NtRecord *a, const NtRecord *b);
/* Packs and unpacks the record, and requires it to come back whole. */
void fuzz_require_packable(const NtRecord *record);
