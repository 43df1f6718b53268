#include "lib/base/error.h"

GQuark nt_error_quark(void)
{
    return g_quark_from_static_string("notetrail");
}
