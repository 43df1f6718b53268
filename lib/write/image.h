/* Turns a stored serial image into bytes that a browser shows. */
#pragma once

#include "lib/note/record.h"

/* Appends the picture to `out` and returns its content type, a static text. FSN's strip becomes an
 * enlarged PNG, dark on light and without its blank right side. Other formats pass unchanged. */
const char *nt_image_put(GString *out, NtSlice image, NtImageFormat format, GError **error);
