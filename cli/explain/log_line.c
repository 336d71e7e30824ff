#include "cli/explain/log_line.h"

#include <ctype.h>
#include <endian.h>
#include <infiniband/mlx5dv.h>
#include <stdlib.h>
#include <string.h>

#define ROW_BYTES 16
#define QP_NUMBER_MASK 0xffffff
#define EFA_UNRESPONSIVE 13
#define EFA_UNREACHABLE 15
/* A shorter wording, such as "fatal error", is everyday language. */
#define WORDS_OF_UNMISTAKABLE 3

struct bf_wording {
	char *phrase;
	const struct bf_explanation *entry;
	bool is_unmistakable;
};

/* Where UCX and the kernel do not use the words of ibv_wc_status_str and ibv_event_type_str. */
static const struct {
	const char *phrase, *name;
} other_wordings[] = {
	{ "local length", "loc_len_err" },
	{ "local qp operation", "loc_qp_op_err" },
	{ "local protection", "loc_prot_err" },
	{ "wr flushed", "wr_flush_err" },
	{ "work request flushed", "wr_flush_err" },
	{ "memory window bind", "mw_bind_err" },
	{ "memory bind operation error", "mw_bind_err" },
	{ "bad response", "bad_resp_err" },
	{ "local access", "loc_access_err" },
	{ "invalid request", "rem_inv_req_err" },
	{ "remote invalid request", "rem_inv_req_err" },
	{ "remote access", "rem_access_err" },
	{ "remote op", "rem_op_err" },
	{ "remote operation", "rem_op_err" },
	{ "remote qp on", "rem_op_err" },
	{ "transport retry", "retry_exc_err" },
	{ "transport retry count", "retry_exc_err" },
	{ "rnr retry count exceeded", "rnr_retry_exc_err" },
	{ "receive no ready", "rnr_retry_exc_err" },
	{ "remote side aborted", "rem_abort_err" },
	{ "operation aborted", "rem_abort_err" },
	{ "qp fatal error", "qp_fatal" },
	{ "qp request error", "qp_req_err" },
	{ "qp access error", "qp_access_err" },
	{ "local access violation", "qp_access_err" },
	{ "srq attached qp", "qp_last_wqe_reached" },
};

/* What comes before a number. Of two that fit, the earlier counts. */
static const struct label {
	const char *phrase;
	enum bf_logged_field field;
	enum {
		ANYWHERE,
		WITH_COMPLETION,
		IN_FRAGMENT
	} where;
} labels[] = {
	{ "vendor err", BF_LOGGED_VENDOR, ANYWHERE },
	{ "vendor error", BF_LOGGED_VENDOR, ANYWHERE },
	{ "vendor err synd", BF_LOGGED_VENDOR, ANYWHERE },
	{ "vendor syndrome", BF_LOGGED_VENDOR, ANYWHERE },
	{ "vend err", BF_LOGGED_VENDOR, ANYWHERE },
	{ "vend", BF_LOGGED_VENDOR, WITH_COMPLETION },
	{ "syndrom", BF_LOGGED_VENDOR, WITH_COMPLETION }, /* perftest's word for vendor_err */
	{ "synd", BF_LOGGED_SYNDROME, WITH_COMPLETION },
	{ "syndrome", BF_LOGGED_SYNDROME, WITH_COMPLETION },
	{ "status", BF_LOGGED_STATUS, WITH_COMPLETION },
	{ "with error", BF_LOGGED_STATUS, WITH_COMPLETION },
	{ "wc error", BF_LOGGED_STATUS, ANYWHERE },
	{ "cqe error", BF_LOGGED_STATUS, ANYWHERE },
	{ "failed status", BF_LOGGED_STATUS, IN_FRAGMENT },
	{ "error", BF_LOGGED_STATUS, IN_FRAGMENT },
	{ "async event", BF_LOGGED_EVENT, ANYWHERE },
	{ "event", BF_LOGGED_EVENT, IN_FRAGMENT },
};

static const char *const completion_words[] = {
	"got completion",
	"send completion",
	"receive completion",
	"work completion",
	"bad completion",
	"completion with",
	"cqe",
	"wc",
	"wr id",
	"wrid",
	"vend",
	"vendor err",
	"vendor syndrome",
	"prov errno",
	"provider errno",
	"completed with error rc",
	NULL,
};
static const char *const event_words[] = { "async", "ibv event", "ib event", "qp event", NULL };

/* The starts of the words that name a provider or its devices. */
static const struct {
	const char *start, *provider;
} providers[] = {
	{ " mlx5 ", "mlx5" },  { " efa ", "efa" },	{ " mlx4 ", "mlx4" },
	{ " irdma", "irdma" }, { " bnxt ", "bnxt_re" }, { " hca rxe", "rxe" },
	{ " hca siw", "siw" }, { " erdma ", "erdma" },	{ " ionic ", "ionic" },
};

static void add_wording(struct bf_wordings *wordings, const char *text,
			const struct bf_explanation *entry)
{
	char *words = bf_words_of(text);
	size_t count = 0;

	for (const char *word = words + 1; *word; word = bf_next_word(word))
		count++;
	wordings->items = bf_reserve(wordings->items, &wordings->capacity, wordings->count + 1,
				     sizeof(*wordings->items));
	wordings->items[wordings->count++] =
		(struct bf_wording){ bf_format("%.*s", (int)strlen(words) - 2, words + 1), entry,
				     count >= WORDS_OF_UNMISTAKABLE };
	free(words);
}

void bf_wordings_init(struct bf_wordings *wordings)
{
	*wordings = (struct bf_wordings){ 0 };
	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++) {
		if (entry->provider || !strcmp(entry->name, "success"))
			continue;
		add_wording(wordings, entry->name, entry);
		add_wording(wordings, bf_explanation_wording(entry), entry);
	}
	for (size_t i = 0; i < BF_COUNT(other_wordings); i++)
		add_wording(wordings, other_wordings[i].phrase,
			    bf_explain_name(other_wordings[i].name));
}

void bf_wordings_free(struct bf_wordings *wordings)
{
	for (size_t i = 0; i < wordings->count; i++)
		free(wordings->items[i].phrase);
	free(wordings->items);
}

struct line {
	const char *words;
	bool is_fragment, is_of_completion, is_of_event;
};

static bool starts_fragment(const struct line *line, const char *phrase, const char *after)
{
	return line->is_fragment && after == line->words + strlen(phrase) + strlen("  ");
}

/* UCX goes on with the device: "Remote access on mlx5_0:1". */
static bool is_whole(const struct line *line, const char *phrase)
{
	const char *after = line->is_fragment ? bf_words_after(line->words, phrase) : NULL;

	return after && starts_fragment(line, phrase, after) &&
	       (!*after || !strncmp(after, "on mlx", strlen("on mlx")));
}

/* The longest wording counts, since "retry exc err" is part of "rnr retry exc err". */
static void read_wording(struct bf_logged_error *logged, const struct line *line,
			 const struct bf_wordings *wordings)
{
	const char *rest = NULL;
	size_t longest = 0;

	for (size_t i = 0; i < wordings->count; i++) {
		const struct bf_wording *wording = &wordings->items[i];
		bool fits = wording->is_unmistakable ||
			    (wording->entry->topic == BF_TOPIC_EVENT ? line->is_of_event
								     : line->is_of_completion);
		const char *after;

		if (strlen(wording->phrase) <= longest ||
		    !(fits || is_whole(line, wording->phrase)))
			continue;
		after = bf_words_after(line->words, wording->phrase);
		if (!after)
			continue;
		logged->named = wording->entry;
		longest = strlen(wording->phrase);
		rest = after;
	}
	/* The kernel's NFS client: "remote access error (10/0x88)". */
	if (rest && bf_word_number(rest).is_given &&
	    bf_word_number(rest).value == logged->named->code &&
	    !strncmp(bf_next_word(rest), "0x", strlen("0x")))
		logged->numbers[BF_LOGGED_VENDOR] = bf_word_number(bf_next_word(rest));
}

/* "bad" and "face" are no numbers here. */
static struct bf_number logged_number(const char *word)
{
	bool has_digit = strcspn(word, "0123456789") < strcspn(word, " ");

	return has_digit ? bf_word_number(word) : (struct bf_number){ 0 };
}

static bool follows(const struct line *line, const char *word, const char *start)
{
	size_t length = strlen(start);

	return (size_t)(word - line->words) >= length && !strncmp(word - length, start, length);
}

static struct bf_number read_label(const struct line *line, const struct label *label)
{
	for (const char *after = line->words + 1;
	     (after = bf_words_after(after - 1, label->phrase));) {
		const char *start = after - strlen(label->phrase) - 1;
		bool counts = label->where == ANYWHERE ||
			      (label->where == WITH_COMPLETION && line->is_of_completion) ||
			      starts_fragment(line, label->phrase, after);

		if (counts && logged_number(after).is_given && !follows(line, start, " hw ") &&
		    !follows(line, start, " vendor "))
			return logged_number(after);
	}
	return (struct bf_number){ 0 };
}

static void read_labels(struct bf_logged_error *logged, const struct line *line)
{
	struct bf_number *status = &logged->numbers[BF_LOGGED_STATUS];
	struct bf_number *syndrome = &logged->numbers[BF_LOGGED_SYNDROME];
	struct bf_number *vendor = &logged->numbers[BF_LOGGED_VENDOR];

	for (size_t i = 0; i < BF_COUNT(labels); i++)
		if (!logged->numbers[labels[i].field].is_given)
			logged->numbers[labels[i].field] = read_label(line, &labels[i]);
	/* That of a firmware command has more than a byte. */
	if (syndrome->value > UINT8_MAX)
		*syndrome = (struct bf_number){ 0 };
	/* Many programs call vendor_err a syndrome. */
	if (syndrome->is_given && !vendor->is_given &&
	    !bf_explain_code(BF_TOPIC_SYNDROME, syndrome->value) &&
	    !bf_explain_code(BF_TOPIC_SYNDROME, syndrome->hex)) {
		*vendor = *syndrome;
		*syndrome = (struct bf_number){ 0 };
	}
	if (!bf_explain_code(BF_TOPIC_STATUS, status->value) &&
	    !(status->is_hex && bf_explain_code(BF_TOPIC_SYNDROME, status->value)))
		*status = (struct bf_number){ 0 };
	if (status->is_given && !status->value && !line->is_fragment)
		*status = *vendor = (struct bf_number){ 0 };
	if (!bf_explain_code(BF_TOPIC_EVENT, logged->numbers[BF_LOGGED_EVENT].value))
		logged->numbers[BF_LOGGED_EVENT] = (struct bf_number){ 0 };
}

/* libfabric: "prov_errno: TEXT (13)". NCCL's plugin for it: "RC: 103. Error: 13 (TEXT)". */
static void read_libfabric(struct bf_logged_error *logged, const struct line *line)
{
	struct bf_number *code = &logged->numbers[BF_LOGGED_PROV_ERRNO];
	const char *plugin = bf_words_after(line->words, "completed with error rc");
	const char *word = plugin ? bf_words_after(plugin - 1, "error")
				  : (bf_words_after(line->words, "prov errno")
					     ?: bf_words_after(line->words, "provider errno"));

	/* Its EFA provider: "err: 103, message: TEXT (13)". */
	if (!word && bf_words_after(line->words, "efa") && bf_words_after(line->words, "err"))
		word = bf_words_after(line->words, "message");
	if (!word)
		return;
	while (!plugin && isalpha((unsigned char)*word))
		word = bf_next_word(word);
	*code = logged_number(word);
	if (!code->is_given && bf_words_after(line->words, "unresponsive"))
		*code = (struct bf_number){ .is_given = true, .value = EFA_UNRESPONSIVE };
	if (!code->is_given && bf_words_after(line->words, "unreachable remote"))
		*code = (struct bf_number){ .is_given = true, .value = EFA_UNREACHABLE };
	code->is_given = code->value;
	/* The verbs provider would have given the status in words. */
	if (plugin && !logged->named)
		logged->provider = "efa";
}

/* A row of hex words with `width` bytes each. */
static bool read_row(const char *word, size_t width, uint8_t row[ROW_BYTES])
{
	for (size_t at = 0; at < ROW_BYTES; at += width, word = bf_next_word(word)) {
		if (strspn(word, "0123456789abcdef") != 2 * width || word[2 * width] != ' ')
			return false;
		for (size_t i = 0; i < width; i++)
			row[at + i] = bf_word_number(word).hex >> 8 * (width - 1 - i);
	}
	return true;
}

/*
 * All that an error CQE says is in its last 16 bytes, so a dump may be mixed with other lines.
 * libmlx5 and old kernels print them as four words; newer kernels as bytes after their offset.
 */
static bool read_dump(struct bf_logged_error *logged, const char *words)
{
	struct mlx5_err_cqe cqe = { 0 };
	uint8_t *row = (uint8_t *)&cqe + sizeof(cqe) - ROW_BYTES;

	for (const char *word = words + 1; *word; word = bf_next_word(word)) {
		bool has_offset = !strncmp(word, "00000030 ", strlen("00000030 "));
		unsigned kind;

		if (!(has_offset && read_row(bf_next_word(word), 1, row)) &&
		    !read_row(word, sizeof(uint32_t), row))
			continue;
		kind = cqe.op_own >> 4;
		if ((kind != MLX5_CQE_REQ_ERR && kind != MLX5_CQE_RESP_ERR) ||
		    !bf_explain_code(BF_TOPIC_SYNDROME, cqe.syndrome))
			continue;
		logged->numbers[BF_LOGGED_SYNDROME] =
			(struct bf_number){ true, cqe.syndrome, cqe.syndrome, true };
		logged->numbers[BF_LOGGED_VENDOR] =
			(struct bf_number){ true, cqe.vendor_err_synd, cqe.vendor_err_synd, true };
		logged->provider = "mlx5";
		logged->queue = kind == MLX5_CQE_REQ_ERR ? "send" : "receive";
		logged->qp_number = be32toh(cqe.s_wqe_opcode_qpn) & QP_NUMBER_MASK;
		return true;
	}
	return false;
}

static bool read_words(struct bf_logged_error *logged, const struct line *line,
		       const struct bf_wordings *wordings)
{
	bool found = false;

	read_wording(logged, line, wordings);
	read_labels(logged, line);
	read_libfabric(logged, line);
	for (size_t i = 0; i < BF_LOGGED_FIELDS; i++)
		found |= logged->numbers[i].is_given;
	for (size_t i = 0; found && !logged->provider && i < BF_COUNT(providers); i++)
		if (strstr(line->words, providers[i].start))
			logged->provider = providers[i].provider;
	return found || logged->named;
}

bool bf_log_line_read(struct bf_logged_error *logged, const char *text, bool fragment,
		      const struct bf_wordings *wordings)
{
	char *words = bf_words_of(text);
	struct line line = { words, fragment, bf_words_have(words, completion_words),
			     bf_words_have(words, event_words) };
	bool found;

	*logged = (struct bf_logged_error){ 0 };
	found = read_dump(logged, words) || read_words(logged, &line, wordings);
	free(words);
	return found;
}
