/* Draws a serial as FSN's image block. */
#pragma once

#include "lib/read/fsn.h"

void sim_draw_serial(const NtSerial *serial, guint8 image[NT_FSN_IMAGE_BYTES]);
