#include "lib/write/image.h"

#include "lib/base/error.h"

#include <png.h>

enum {
    STRIP_AT = 8,
    COLUMNS = 384,
    ROWS = 32, /* the bits of a column, the top pixel in the highest */
    MARGIN = 4,
    ZOOM = 2,
};

static guint without_blank_end(const guint32 *columns, guint count)
{
    while (count && columns[count - 1] == 0)
        count--;
    return count;
}

/* Sets a bit for each pixel of ink, and returns the width. Nothing in a file marks a negative, but
 * print never covers half of its strip. */
static guint read_strip(NtSlice image, guint32 columns[COLUMNS])
{
    memcpy(columns, image.data + STRIP_AT, COLUMNS * sizeof *columns);
    guint width = without_blank_end(columns, COLUMNS), set = 0;
    for (guint x = 0; x < width; x++) {
        columns[x] = GUINT32_FROM_LE(columns[x]);
        set += (guint)__builtin_popcount(columns[x]);
    }
    for (guint x = 0; x < width && set > width * ROWS / 2; x++)
        columns[x] = ~columns[x];
    return without_blank_end(columns, width);
}

static gboolean put_strip(GString *out, NtSlice image, GError **error)
{
    guint32 columns[COLUMNS];
    if (image.len != STRIP_AT + sizeof columns)
        return nt_fail(error, NT_ERROR_CORRUPT, "the stored image is not an FSN strip");
    guint width = read_strip(image, columns);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (width + 2 * MARGIN) * ZOOM,
                     .height = (ROWS + 2 * MARGIN) * ZOOM,
                     .format = PNG_FORMAT_GRAY};
    g_autofree guint8 *pixels = g_malloc_n(png.height, png.width);
    memset(pixels, 0xFF, (gsize)png.height * png.width);
    for (guint y = 0; y < ROWS * ZOOM; y++)
        for (guint x = 0; x < width * ZOOM; x++)
            if (columns[x / ZOOM] >> (ROWS - 1 - y / ZOOM) & 1)
                pixels[(y + MARGIN * ZOOM) * png.width + x + MARGIN * ZOOM] = 0;

    png_alloc_size_t len = PNG_IMAGE_PNG_SIZE_MAX(png);
    g_autofree guint8 *bytes = g_malloc(len);
    if (!png_image_write_to_memory(&png, bytes, &len, 0, pixels, 0, NULL))
        return nt_fail(error, NT_ERROR_UNAVAILABLE, "cannot make a PNG: %s", png.message);
    nt_put(out, bytes, len);
    return TRUE;
}

const char *nt_image_put(GString *out, NtSlice image, NtImageFormat format, GError **error)
{
    static const char *const content_types[NT_IMAGE_FORMATS] = {[NT_IMAGE_NONE] =
                                                                    "application/octet-stream",
                                                                [NT_IMAGE_FSN] = "image/png",
                                                                [NT_IMAGE_JPEG] = "image/jpeg",
                                                                [NT_IMAGE_PNG] = "image/png",
                                                                [NT_IMAGE_BMP] = "image/bmp"};
    if (format != NT_IMAGE_FSN)
        nt_put_slice(out, image);
    else if (!put_strip(out, image, error))
        return NULL;
    return content_types[format];
}
