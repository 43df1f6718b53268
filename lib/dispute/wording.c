#include "lib/dispute/wording.h"

#include <glib.h>

static const struct {
    const char *code, *text[2];
} wordings[] = {
    {"paid-out", {"Paid out by us", "系本行付出"}},
    {"possibly", {"Possibly paid out by us", "可能系本行付出"}},
    {"not-paid-out", {"Not paid out in this withdrawal", "非本笔取款付出"}},
    {"cannot-tell", {"Cannot tell", "无法判定"}},

    {"in-withdrawal",
     {"The serial is among the notes paid out.", "该冠字号码在本笔取款付出的钞票之中。"}},
    {"similar",
     {"A note paid out has unread characters that fit, or differs in one or two. Compare the "
      "images.",
      "有一张付出钞票的号码因部分字符未识别而可能相符，或仅相差一至两位，请核对图像。"}},
    {"also-kept-back",
     {"The serial is recorded both as paid out and as rejected or retracted.",
      "该冠字号码既有付出记录，也有拒钞或回收记录。"}},
    {"adds-up",
     {"The notes recorded add up to the amount booked, and all were fully read.",
      "所记录钞票的合计金额与记账金额一致，且号码均已完整识别。"}},
    {"vouched-for",
     {"The device has reported everything for that time, and all notes were fully read.",
      "该设备该时段的记录已全部上报，且号码均已完整识别。"}},
    {"kept-back",
     {"The serial was rejected or retracted, which is not a payout.",
      "该冠字号码的钞票被拒钞或回收，不属于付出。"}},
    {"different-note",
     {"A note with this serial has another currency or value, so it is a different note.",
      "有一张号码相同的钞票，但币种或面额不同，不是同一张钞票。"}},
    {"paid-elsewhere",
     {"We paid out a note with this serial in another withdrawal.",
      "本行曾在另一笔取款中付出过该冠字号码的钞票。"}},
    {"no-withdrawal",
     {"No withdrawal on record fits. Its data may be missing, or the device's clock wrong.",
      "未找到符合条件的取款记录，可能是数据缺失或设备时钟有误。"}},
    {"no-direction",
     {"These captures do not say whether the notes went in or out.", "采集记录未区分收入与付出。"}},
    {"was-counted",
     {"One of them has this serial, or one like it.", "其中有相同或相近的冠字号码。"}},
    {"no-serials", {"No serial of this withdrawal was read.", "本笔取款没有已识别的冠字号码。"}},
    {"not-fully-read",
     {"Some notes paid out were not fully read.", "部分付出钞票的号码未能完整识别。"}},
    {"shortfall",
     {"Fewer notes are on record as paid out than the amount booked.",
      "记录的付出钞票少于记账金额。"}},
    {"blocks-lost",
     {"Data that the device sent around that time was lost.", "该设备该时段上报的数据有丢失。"}},
    {"data-missing",
     {"Data may be missing: the device does not vouch for that time, and no booked amount confirms "
      "the notes.",
      "数据可能缺失：设备未确认该时段记录完整，也没有记账金额可供核对。"}},
    {"expired",
     {"Data from around that time was deleted, as it was past the retention period.",
      "该时段前后的数据已超过保存期限并被删除。"}},
    {"too-long",
     {"The transaction's records run on for hours, so its end is not known.",
      "该交易的记录持续数小时，无法确定其范围。"}},
    {"other-length",
     {"The serial is not as long as any in the withdrawal. Check how it was typed.",
      "该号码的位数与本笔取款中的号码均不同，请核对输入。"}},
    {"related-match",
     {"A matching capture outside this withdrawal may belong to it, or to the same card.",
      "本笔取款之外有相符的记录，可能属于本笔取款或同一张卡。"}},
    {"unconfirmed-pick",
     {"This may be another customer's withdrawal, because data for the period may be missing. If "
      "it is the right one, name it by its reference.",
      "该时段数据可能缺失，本笔取款可能属于其他客户。如确认无误，请指定该笔取款后重新查询。"}},

    {"in-cassettes", {"The note was in the cassettes then loaded.", "该钞票在当时装入的钞箱中。"}},
    {"possibly-in-cassettes",
     {"The note may have been in the cassettes then loaded.", "该钞票可能在当时装入的钞箱中。"}},
    {"not-in-cassettes",
     {"The note is not among those recorded for the cassettes then loaded.",
      "当时装入钞箱的记录中没有该钞票。"}},
    {"cassettes-unknown",
     {"What the cassettes then held is not fully on record.", "当时钞箱内的钞票没有完整记录。"}},

    {"title", {"Banknote serial enquiry: result", "冠字号码查询结果通知"}},
    {"number", {"Case", "查询编号"}},
    {"opened", {"Date", "查询时间"}},
    {"serial", {"Serial", "冠字号码"}},
    {"currency", {"Currency", "币种"}},
    {"value", {"Value", "面额"}},
    {"time", {"Withdrawal", "取款时间"}},
    {"device", {"Device", "设备"}},
    {"branch", {"Branch", "网点"}},
    {"transaction", {"Transaction", "交易流水号"}},
    {"account", {"Card", "卡号"}},
    {"amount", {"Amount booked", "记账金额"}},
    {"result", {"Result", "处理结果"}},
    {"matches", {"Notes to compare", "待核对的钞票"}},
    {"notes", {"Serials of this withdrawal", "本笔取款的冠字号码"}},
    {"legend",
     {"? is an unread character. A serial that is struck out was rejected or retracted.",
      "? 表示未识别的字符；带删除线的号码为拒钞或回收。"}},
    {"more", {"Not listed here:", "未列出的张数："}},
    {"opened_by", {"Handled by", "经办人"}},
    {"checked_by", {"Checked by", "复核人"}},
    {"customer", {"Customer", "客户"}},
    {"sign", {"Signature and date", "签字及日期"}},
};

const char *nt_dispute_wording(const char *code, NtLanguage language)
{
    for (guint i = 0; i < G_N_ELEMENTS(wordings); i++)
        if (g_strcmp0(code, wordings[i].code) == 0)
            return wordings[i].text[language];
    return code;
}

static void reword(json_t *object, const char *code_name, NtLanguage language)
{
    const char *code = json_string_value(json_object_get(object, code_name));
    if (code)
        json_object_set_new(object, "text", json_string(nt_dispute_wording(code, language)));
}

void nt_dispute_translate(json_t *evidence, NtLanguage language)
{
    reword(evidence, "verdict", language);
    reword(json_object_get(evidence, "cassettes"), "answer", language);
    json_t *reason;
    gsize i;
    json_array_foreach (json_object_get(evidence, "reasons"), i, reason)
        reword(reason, "code", language);
}
