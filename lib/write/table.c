#include "lib/write/table.h"

#include "lib/base/json.h"

enum {
    GAP = 2
};

typedef struct {
    char *name;
    gsize width; /* 0 while no cell has text */
} Column;

static void column_clear(gpointer column)
{
    g_free(((Column *)column)->name);
}

static gsize display_width(const char *text)
{
    gsize width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
    }
    return width;
}

static char *cell_text(const json_t *value)
{
    if (json_is_integer(value))
        return g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_real(value))
        return g_strdup_printf("%.15g", json_real_value(value));
    char *text = g_strdup(json_is_string(value) ? json_string_value(value) : "");
    for (char *at = text; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return text;
}

static void add_row(json_t *row, GArray *columns, GPtrArray *cells)
{
    const char *name;
    json_t *value;
    if (columns->len == 0) {
        json_object_foreach (row, name, value) {
            Column column = {g_strdup(name), 0};
            g_array_append_val(columns, column);
            g_ptr_array_add(cells, g_strdup(name));
        }
    }
    for (guint i = 0; i < columns->len; i++) {
        Column *column = &g_array_index(columns, Column, i);
        char *text = cell_text(json_object_get(row, column->name));
        if (*text)
            column->width = MAX(column->width, MAX(display_width(text), strlen(column->name)));
        g_ptr_array_add(cells, text);
    }
}

static void put_line(GString *out, const GArray *columns, char **cells)
{
    gsize padding = 0;
    for (guint i = 0; i < columns->len; i++) {
        gsize width = g_array_index(columns, Column, i).width;
        if (*cells[i] && width) {
            g_string_append_printf(out, "%*s%s", (int)padding, "", cells[i]);
            padding = 0;
        }
        if (width)
            padding += width - display_width(cells[i]) + GAP;
    }
    nt_put_byte(out, '\n');
}

gboolean nt_table_put(GString *out, NtSlice json_lines, GError **error)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Column));
    g_array_set_clear_func(columns, column_clear);
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    for (NtCursor in = nt_cursor(json_lines); in.left;) {
        g_autoptr(json_t) row = nt_json_parse(nt_take_line(&in), error);
        if (!row)
            return FALSE;
        add_row(row, columns, cells);
    }
    for (guint first = 0; first < cells->len; first += columns->len)
        put_line(out, columns, (char **)cells->pdata + first);
    return TRUE;
}
