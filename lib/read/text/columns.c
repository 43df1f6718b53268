#include "lib/read/text/columns.h"

#include "lib/base/error.h"

enum {
    NAME_BYTES_MAX = 80,
    COLUMN_NUMBER_MAX = 16384,
    DATA_DIGITS_MIN = 4,
};

/* Other names are written as name_key() makes them, each between spaces. */
static const char *const other_column_names[NT_COLUMNS] = {
    [NT_COLUMN_SERIAL] = " serials serialno serialnr serialnum serialnumber serialnumbers sn sno "
                         "snr noteserial noteserialnumber banknoteserial banknoteserialnumber "
                         "冠字号码 冠字号 冠字码 冠号 钞票号码 纸币号码 序列号 冠字號碼 ",
    [NT_COLUMN_TIME] = " datetime dateandtime timestamp transactiontime capturetime localtime "
                       "时间 交易时间 日期时间 清点时间 点钞时间 验钞时间 采集时间 ",
    [NT_COLUMN_DATE] = " transactiondate 日期 交易日期 ",
    [NT_COLUMN_EVENT] = " eventtype transactiontype businesstype 业务类型 交易类型 事件 ",
    [NT_COLUMN_VERDICT] = " authenticity 真伪 真假 真伪标志 鉴别结果 ",
    [NT_TEXT_DEVICE] =
        " deviceid deviceno devicename machine machineid machineno machinenumber "
        "terminal terminalid atm atmid 设备 设备编号 设备号 机具编号 机器编号 终端号 ",
    [NT_TEXT_CURRENCY] = " currencycode ccy 币种 币别 货币 ",
    [NT_TEXT_VALUE] = " denomination denom facevalue 面额 面值 券别 币值 ",
    [NT_TEXT_EDITION] = " series 版别 版本 年版 ",
    [NT_TEXT_TRANSACTION] = " transactionid transactionno transactionnumber txn txnid "
                            "流水号 交易流水号 交易号 ",
    [NT_TEXT_BRANCH] = " branchid branchno branchcode 网点 网点号 网点编号 机构号 ",
    [NT_TEXT_OPERATOR] = " operatorid teller tellerid 操作员 柜员 柜员号 ",
    [NT_TEXT_CONTAINER] = " containerid cassette cassetteid bundle bag 钞箱 钞箱号 捆号 包号 ",
    [NT_TEXT_ACCOUNT] = " accountno accountnumber card cardno cardnumber 账号 帐号 卡号 ",
    [NT_TEXT_AMOUNT] = " transactionamount 交易金额 ",
};

static const char *const other_event_names[NT_EVENTS] = {
    [NT_EVENT_COUNT] = " counting 点钞 清点 ",
    [NT_EVENT_DEPOSIT] = " cashin 存款 ",
    [NT_EVENT_WITHDRAWAL] = " withdraw dispense cashout 取款 ",
    [NT_EVENT_SORT] = " sorting 清分 ",
    [NT_EVENT_LOAD] = " 加钞 ",
    [NT_EVENT_UNLOAD] = " 清机 清钞 ",
    [NT_EVENT_TRANSFER_IN] = " 调入 ",
    [NT_EVENT_TRANSFER_OUT] = " 调出 ",
    [NT_EVENT_STATUS] = " 状态 ",
};

static const char *const other_verdict_names[NT_VERDICTS] = {
    [NT_VERDICT_GENUINE] = " 真 真币 ",
    [NT_VERDICT_SUSPECT] = " 可疑 可疑币 ",
    [NT_VERDICT_COUNTERFEIT] = " 假 假币 ",
    [NT_VERDICT_UNFIT] = " 残币 旧币 残损币 ",
    [NT_VERDICT_UNRECOGNISED] = " unrecognized 未识别 ",
};

const char *nt_column_name(NtColumn column)
{
    static const char *const names[] = {"serial",  "time",    "date", "event",
                                        "verdict", "outcome", "match"};
    return (int)column < NT_TEXTS ? nt_text_names[column] : names[column - NT_COLUMN_SERIAL];
}

/* A name's letters and digits in lower case, between spaces; NULL if it can be no name. */
static char *name_key(NtSlice name)
{
    if (name.len == 0 || name.len > NAME_BYTES_MAX)
        return NULL;
    g_autofree char *plain =
        g_utf8_normalize((const char *)name.data, (gssize)name.len, G_NORMALIZE_NFKC);
    GString *key = g_string_new(" ");
    for (const char *at = plain; at && *at; at = g_utf8_next_char(at))
        if (g_unichar_isalnum(g_utf8_get_char(at)))
            g_string_append_unichar(key, g_unichar_tolower(g_utf8_get_char(at)));
    return g_string_free(g_string_append_c(key, ' '), FALSE);
}

static gboolean is_key_of(const char *key, const char *own_name)
{
    for (key++; *own_name; own_name++)
        if (*own_name != '-' && *own_name != *key++)
            return FALSE;
    return *key == ' ';
}

static NtColumn find_column(NtSlice name, NtNameRank *rank)
{
    g_autofree char *key = name_key(name);
    for (NtColumn column = 0; key && column < NT_COLUMNS; column++) {
        *rank = is_key_of(key, nt_column_name(column)) ? NT_RANK_OWN_NAME : NT_RANK_OTHER_NAME;
        if (*rank == NT_RANK_OWN_NAME ||
            (other_column_names[column] && strstr(other_column_names[column], key)))
            return column;
    }
    *rank = NT_RANK_NONE;
    return NT_COLUMN_UNKNOWN;
}

NtColumn nt_column_find(NtSlice name, NtNameRank *rank)
{
    NtColumn column = find_column(name, rank);
    for (gsize at = 1; column == NT_COLUMN_UNKNOWN && at < name.len; at++) {
        NtSlice rest = nt_slice(name.data + at, name.len - at);
        if (!nt_strip_prefix(&rest, "(") && !nt_strip_prefix(&rest, "（"))
            continue;
        /* A remark such as "(元)" can be dropped, but not a time's "(UTC)". */
        column = find_column(nt_slice(name.data, at), rank);
        *rank = MIN(*rank, NT_RANK_OTHER_NAME);
        return column == NT_COLUMN_TIME || column == NT_COLUMN_DATE ? NT_COLUMN_UNKNOWN : column;
    }
    return column;
}

static gboolean choose(NtChosen *chosen, const char *choice, GError **error)
{
    const char *equals = strchr(choice, '=');
    NtNameRank rank;
    NtColumn column =
        equals ? nt_column_find(nt_slice(choice, equals - choice), &rank) : NT_COLUMN_UNKNOWN;
    if (column == NT_COLUMN_UNKNOWN)
        return nt_fail(error, NT_ERROR_INVALID,
                       "write FIELD=HEADER or FIELD=NUMBER, with a field such as serial or time");
    if (chosen->given[column])
        return nt_fail(error, NT_ERROR_INVALID, "that field is chosen twice");
    chosen->fields |= 1U << column;
    chosen->given[column] = choice;
    guint64 number;
    if (g_ascii_string_to_unsigned(equals + 1, 10, 0, G_MAXUINT64, &number, NULL)) {
        chosen->numbers[column] = (guint)number;
        if (number < 1 || number > COLUMN_NUMBER_MAX)
            return nt_fail(error, NT_ERROR_INVALID, "columns count from 1 to %d",
                           COLUMN_NUMBER_MAX);
        return TRUE;
    }
    char *key = name_key(nt_slice_of_text(equals + 1));
    gboolean taken = FALSE;
    for (int i = 0; i < NT_COLUMNS; i++)
        taken |= g_strcmp0(chosen->keys[i], key) == 0;
    chosen->keys[column] = key;
    if (!key || g_str_equal(key, "  "))
        return nt_fail(error, NT_ERROR_INVALID, "choose such a header by its number");
    return !taken || nt_fail(error, NT_ERROR_INVALID, "that header is chosen twice");
}

gboolean nt_chosen_parse(NtChosen *chosen, const char *const *choices, GError **error)
{
    for (; choices && *choices; choices++) {
        if (!choose(chosen, *choices, error)) {
            g_prefix_error(error, "column \"%s\": ", *choices);
            return FALSE;
        }
    }
    return TRUE;
}

void nt_chosen_clear(NtChosen *chosen)
{
    for (int i = 0; i < NT_COLUMNS; i++)
        g_clear_pointer(&chosen->keys[i], g_free);
}

NtColumn nt_chosen_find(const NtChosen *chosen, NtSlice name, NtNameRank *rank)
{
    g_autofree char *key = chosen->fields ? name_key(name) : NULL;
    *rank = NT_RANK_CHOSEN;
    for (NtColumn column = 0; key && column < NT_COLUMNS; column++)
        if (g_strcmp0(chosen->keys[column], key) == 0)
            return column;
    return nt_column_find(name, rank);
}

/* Whether the time, or else the serial, is chosen by number and has a value where a name would be.
 */
static gboolean holds_data(const NtRow *row, const NtChosen *chosen)
{
    guint number = chosen->numbers[NT_COLUMN_DATE] ? chosen->numbers[NT_COLUMN_DATE]
                                                   : chosen->numbers[NT_COLUMN_TIME];
    if (!number)
        number = chosen->numbers[NT_COLUMN_SERIAL];
    guint digits = 0;
    for (gsize i = 0; number && number <= row->count && i < row->cells[number - 1].len; i++)
        digits += g_ascii_isdigit(row->cells[number - 1].data[i]);
    return digits >= DATA_DIGITS_MIN;
}

static void place_chosen(NtHeader *header, const NtRow *row, const NtChosen *chosen)
{
    for (NtColumn column = 0; column < NT_COLUMNS; column++) {
        guint number = chosen->numbers[column];
        if (number && number <= row->count &&
            (header->is_data || row->cells[number - 1].len || header->known)) {
            g_autofree char *name = nt_slice_dup(row->cells[number - 1]);
            header->position[column] = (int)number - 1;
            header->numbered_hash += g_str_hash(name);
        }
    }
    for (NtColumn column = 0; column < NT_COLUMNS; column++) {
        header->known += chosen->numbers[column] && header->position[column] >= 0;
        if (chosen->given[column] && header->position[column] < 0)
            header->unmet = chosen->given[column];
    }
}

static gboolean is_numbered(const NtChosen *chosen, guint position)
{
    for (int i = 0; chosen->fields && i < NT_COLUMNS; i++)
        if (chosen->numbers[i] == position + 1)
            return TRUE;
    return FALSE;
}

static NtHeader read_header_with(NtSplitter *rows, const NtLine *line, char separator,
                                 const NtChosen *chosen)
{
    NtRow row = nt_splitter_split(rows, line, separator, NULL);
    NtHeader header = {
        .separator = separator, .width = row.count, .is_data = holds_data(&row, chosen)};
    NtNameRank ranks[NT_COLUMNS] = {0};
    memset(header.position, -1, sizeof header.position);
    for (guint i = 0; i < row.filled && !header.is_data; i++) {
        NtNameRank rank;
        NtColumn column = nt_chosen_find(chosen, row.cells[i], &rank);
        if (column == NT_COLUMN_UNKNOWN || rank < ranks[column] || is_numbered(chosen, i) ||
            (chosen->given[column] && rank != NT_RANK_CHOSEN))
            continue;
        header.known += ranks[column] == NT_RANK_NONE;
        header.repeated &= ~(1U << column);
        header.repeated |= (guint32)(rank == ranks[column]) << column;
        header.position[column] = (int)i;
        ranks[column] = rank;
    }
    place_chosen(&header, &row, chosen);
    return header;
}

NtHeader nt_header_read(NtSplitter *rows, const NtLine *line, const NtChosen *chosen)
{
    NtHeader best = read_header_with(rows, line, NT_SEPARATORS[0], chosen);
    for (const char *separator = &NT_SEPARATORS[1]; *separator && !line->fault; separator++) {
        if (!memchr(line->text.data, *separator, line->text.len))
            continue;
        NtHeader header = read_header_with(rows, line, *separator, chosen);
        if (header.known > best.known || (header.known == best.known && header.width > best.width))
            best = header;
    }
    return best;
}

const char *const *nt_choice_names(NtColumn column)
{
    if (column == NT_COLUMN_EVENT)
        return nt_event_names;
    return column == NT_COLUMN_VERDICT ? nt_verdict_names : nt_outcome_names;
}

int nt_choice_find(NtColumn column, NtSlice word)
{
    const char *const *names = nt_choice_names(column);
    for (int i = 0; names[i]; i++)
        if (nt_slice_equal(word, nt_slice_of_text(names[i])))
            return i;
    g_autofree char *key = name_key(word);
    for (int i = 0; key && names[i]; i++) {
        const char *others = column == NT_COLUMN_EVENT     ? other_event_names[i]
                             : column == NT_COLUMN_VERDICT ? other_verdict_names[i]
                                                           : NULL;
        if (is_key_of(key, names[i]) || (others && strstr(others, key)))
            return i;
    }
    return -1;
}
