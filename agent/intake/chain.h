/* A running hash of all that a run of records holds, which tells whether two inputs begin alike. */
#pragma once

#include "agent/spool/append.h"
#include "lib/note/record.h"

typedef struct NtChain NtChain;

NtChain *nt_chain_new(void);
void nt_chain_free(NtChain *chain);

void nt_chain_reset(NtChain *chain);
void nt_chain_add(NtChain *chain, const NtRecord *record);
NtContentHash nt_chain_hash(const NtChain *chain);
