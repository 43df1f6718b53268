#include "lib/base/error.h"

GQuark nt_error_quark(void)
{
    return g_quark_from_static_string("notetrail");
}

gboolean nt_pass_on(gboolean read_succeeded, GError *kept, GError **error)
{
    if (kept)
        g_propagate_error(read_succeeded ? error : NULL, kept);
    return read_succeeded && !kept;
}
