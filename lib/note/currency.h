/* Currencies by the names that people write. */
#pragma once

#include "lib/base/bytes.h"

/* The ISO 4217 code of a currency in normal form, such as CNY for "RMB". Empty if it names none. */
NtSlice nt_currency_code(NtSlice currency);
