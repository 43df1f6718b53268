#include "lib/note/currency.h"

NtSlice nt_currency_code(NtSlice currency)
{
    static const char *const names[][2] = {
        {"RMB", "CNY"},  {"人民币", "CNY"}, {"YUAN", "CNY"}, {"美元", "USD"}, {"US$", "USD"},
        {"欧元", "EUR"}, {"EURO", "EUR"},   {"€", "EUR"},    {"港币", "HKD"}, {"港元", "HKD"},
        {"英镑", "GBP"}, {"日元", "JPY"},   {"YEN", "JPY"},  {"RUR", "RUB"},
    };
    for (guint i = 0; currency.len && i < G_N_ELEMENTS(names); i++)
        if (nt_slice_equal(currency, nt_slice_of_text(names[i][0])))
            return nt_slice_of_text(names[i][1]);
    gboolean is_code = currency.len == 3;
    for (gsize i = 0; is_code && i < currency.len; i++)
        is_code = g_ascii_isupper(currency.data[i]);
    return is_code ? currency : nt_slice(NULL, 0);
}
