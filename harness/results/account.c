#include "harness/results/account.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/results/explain.h"
#include "src/program/operations.h"
#include "src/vnic/control.h"

static const struct phrases {
	const char *check, *fault, *expected, *observed;
	const char *headline, *was_expected, *happened;
} phrases[] = {
#define PHRASES(...) { __VA_ARGS__ },
#include "harness/results/phrases.def"
#undef PHRASES
};

/* A word of a key that is not listed is shown as it is. Each list ends with NULL. */
struct wording {
	const char *word, *text;
};

static const struct wording requests[] = {
	{ "post", "a request" },
	{ "post.send", "a send" },
	{ "post.send_imm", "a send with immediate" },
	{ "post.send_inv", "a send with invalidate" },
	{ "post.write", "an RDMA write" },
	{ "post.write_imm", "an RDMA write with immediate" },
	{ "post.read", "an RDMA read" },
	{ "post.atomic", "an atomic" },
	{ "post.cmp_swap", "a compare-and-swap" },
	{ "post.fetch_add", "a fetch-and-add" },
	{ "post.local_inv", "a local invalidate" },
	{ "post.invalid", "a request" },
	{ "post_recv", "a receive" },
	{ "post_srq_recv", "an SRQ receive" },
	{ "post_bind", "a window bind" },
	{ "post_memcpy", "a DMA memcpy" },
	{ "post_flush", "a flush" },
	{ "post_atomic_write", "an atomic write" },
	{ "post_mkey", "an mkey configuration" },
	{ "settle", "the traffic" },
	{ 0 },
};

static const struct wording calls[] = {
	{ "batch", "posting" },
	{ "poll", "polling a CQ" },
	{ "harness", "the code between library calls" },
	{ "teardown", "the program" },
	{ 0 },
};

/* What follows a request. */
static const struct wording faults[] = {
	{ "qp_in_error", "on a QP in error" },
	{ "bad_opcode", "with an opcode that its QP lacks" },
	{ "too_long", "that is too long" },
	{ "bad_lkey", "with a bad lkey" },
	{ "bad_rkey", "with a bad rkey" },
	{ "bad_ah", "with a bad address handle" },
	{ "bad_bind", "that is not allowed" },
	{ "bad_invalidate", "of a key that it may not invalidate" },
	{ "bad_remote_invalidate", "that names a key which the peer may not invalidate" },
	{ "bad_layout", "with a bad layout" },
	{ "no_peer", "to a peer that does not answer" },
	{ "bad_qkey", "with a wrong Q_Key" },
	{ "bad_srq", "to a wrong SRQ" },
	{ "no_receive", "to a peer with no receive" },
	{ "no_return_ah", "to a peer with no address handle for the sender" },
	{ "qp_rights", "that the peer's QP does not allow" },
	{ "misaligned", "at a misaligned address" },
	{ "read_depth", "beyond the peer's read depth" },
	{ "short_receive", "into a receive that is too short" },
	{ "bad_receive_lkey", "into a receive with a bad lkey" },
	{ "refused", "whose post failed" },
	{ "aborted", "that was aborted" },
	{ 0 },
};

/* The same faults, as the receiver sees them. */
static const struct wording receive_faults[] = {
	{ "short_receive", "that is too short" },
	{ "bad_receive_lkey", "with a bad lkey" },
	{ "bad_rkey", "taken by a write with a bad rkey" },
	{ "qp_rights", "taken by a write that its QP does not allow" },
	{ "bad_remote_invalidate", "taken by a send that may not invalidate its key" },
	{ 0 },
};

static const char *find(const struct wording *list, const char *word, size_t length)
{
	while (list->word &&
	       (strlen(list->word) != length || strncmp(list->word, word, length) != 0))
		list++;
	return list->text;
}

/* "after_reset,number_reused" becomes "after reset, number reused", but "max_sge=0" stays. */
static void print_aside(FILE *out, const char *list)
{
	fputs(" (", out);
	while (*list) {
		size_t length = strcspn(list, ",.");
		bool is_name = memchr(list, '=', length) || !strncmp(list, "max_", strlen("max_"));

		for (size_t i = 0; i < length; i++)
			fputc(list[i] == '_' && !is_name ? ' ' : list[i], out);
		list += length;
		if (*list && *++list)
			fputs(", ", out);
	}
	fputc(')', out);
}

static void print_fault(FILE *out, const struct bf_finding *finding)
{
	if (bf_key_has_fault(&finding->key))
		print_aside(out, finding->key.fault);
}

/* Of two threads' calls, the second stands where a key otherwise has its fault. */
static void print_other_call(FILE *out, const struct bf_finding *finding)
{
	const char *name = finding->key.fault;

	fputs(find(calls, name, strlen(name)) ?: name, out);
}

static void print_call(FILE *out, const struct bf_finding *finding)
{
	const char *name = finding->key.operation;

	fputs(find(calls, name, strlen(name)) ?: name, out);
}

/* The fault may have its cause after a dot: "bad_rkey.range". */
static void print_request(FILE *out, const struct bf_finding *finding)
{
	const struct bf_key *key = &finding->key;
	size_t length = strcspn(key->fault, ".");
	const char *fault =
		bf_key_is_of_receive(key) ? find(receive_faults, key->fault, length) : NULL;

	fputs(find(requests, key->operation, strlen(key->operation)) ?: key->operation, out);
	fault = fault ?: find(faults, key->fault, length);
	if (!fault) {
		print_fault(out, finding);
		return;
	}
	fprintf(out, " %s", fault);
	if (key->fault[length])
		print_aside(out, key->fault + length + 1);
}

static void print_valid_request(FILE *out, const struct bf_finding *finding)
{
	const char *name = finding->key.operation;
	const char *text = find(requests, name, strlen(name));

	fprintf(out, "a valid %s", text ? strchr(text, ' ') + 1 : name);
}

/* "a|b|c" becomes "a, b or c". */
static void print_choices(FILE *out, const char *list)
{
	if (!strcmp(list, "error"))
		fputs("an ", out);
	for (; *list; list++) {
		if (*list == '|')
			fputs(strchr(list + 1, '|') ? ", " : " or ", out);
		else
			fputc(*list, out);
	}
}

/* An `expect` line that names several flags wants all of them. */
static bool wants_mask(const struct bf_finding *finding)
{
	const char *check = finding->key.check;
	size_t prefix = strlen("expect.");

	return !strncmp(check, "expect.", prefix) &&
	       bf_fields[bf_field_find(check + prefix, strlen(check + prefix))].type ==
		       BF_TYPE_FLAGS &&
	       !strstr(finding->key.expected, "other than");
}

static void print_expected(FILE *out, const struct bf_finding *finding)
{
	if (wants_mask(finding))
		fputs(finding->key.expected, out);
	else
		print_choices(out, finding->key.expected);
}

static void print_observed(FILE *out, const struct bf_finding *finding)
{
	fputs(finding->key.observed, out);
}

/* The key has the fault's own statuses, and the detail all that a race allowed in this instance. */
static void print_allowed(FILE *out, const struct bf_finding *finding)
{
	const char *allowed = strstr(finding->detail, "allowed: ");

	print_choices(out, allowed ? allowed + strlen("allowed: ") : finding->key.expected);
}

static void print_errno(FILE *out, const char *name)
{
	bool is_errno = *name == 'e' && strncmp(name, "err", strlen("err")) != 0;

	for (; *name; name++)
		fputc(is_errno ? toupper((unsigned char)*name) : *name, out);
}

static void print_expected_errno(FILE *out, const struct bf_finding *finding)
{
	print_errno(out, finding->key.expected);
}

static void print_observed_errno(FILE *out, const struct bf_finding *finding)
{
	const char *number = strstr(finding->detail, "errno ");

	print_errno(out, strcmp(finding->key.observed, "other") != 0 || !number
				 ? finding->key.observed
				 : number);
}

static void print_status(FILE *out, const struct bf_finding *finding)
{
	const struct bf_explanation *meaning = bf_explain_finding(finding);
	unsigned long code = bf_finding_vendor_code(finding);

	fputs(finding->key.observed, out);
	if (meaning && meaning->source) {
		fprintf(out, " (vendor_err %#lx: %s)", code, meaning->meaning);
		return;
	}
	if (meaning)
		fprintf(out, " (%s)", bf_explain_name(meaning->name)->meaning);
	if (code)
		fprintf(out, ", vendor_err %#lx", code);
}

/* From a detail such as "byte_len is 0 and should be 0x20". Lengths are decimal. */
static void print_value(FILE *out, const struct bf_finding *finding, const char *after,
			const char *otherwise)
{
	const char *at = strstr(finding->detail, after);
	unsigned long long value = at ? strtoull(at + strlen(after), NULL, 0) : 0;

	if (at)
		fprintf(out, strstr(finding->key.check, "len") ? "%llu" : "%#llx", value);
	else
		fputs(otherwise, out);
}

static void print_right(FILE *out, const struct bf_finding *finding)
{
	print_value(out, finding, " should be ", "that of the request");
}

static void print_wrong(FILE *out, const struct bf_finding *finding)
{
	print_value(out, finding, " is ", "another");
}

/* "max_inline" of "call.caps.max_inline", and "ring.overflow" of "device.ring.overflow". */
static void print_aspect(FILE *out, const struct bf_finding *finding)
{
	const char *check = finding->key.check;
	const char *dot =
		bf_key_is_of(&finding->key, "device") ? strchr(check, '.') : strrchr(check, '.');

	fputs(dot ? dot + 1 : check, out);
}

static void print_frame(FILE *out, const struct bf_finding *finding)
{
	const char *frame = finding->stack;

	/* Whoever called memcpy or took the lock is of more interest. */
	while (strchr(frame, '\n') && (!strncmp(frame, "__", strlen("__")) ||
				       !strncmp(frame, "pthread_", strlen("pthread_"))))
		frame = strchr(frame, '\n') + 1;
	if (*frame)
		fprintf(out, " in %.*s", (int)strcspn(frame, "\n"), frame);
}

static void print_title(FILE *out, const struct bf_finding *finding)
{
	fputs(finding->title, out);
}

static void print_detail(FILE *out, const struct bf_finding *finding)
{
	fputs(finding->detail[0] ? finding->detail : finding->key.observed, out);
}

static void print_further_detail(FILE *out, const struct bf_finding *finding)
{
	if (finding->detail[0])
		fprintf(out, "; %s", finding->detail);
}

static const struct {
	const char *word;
	void (*print)(FILE *out, const struct bf_finding *finding);
} placeholders[] = {
	{ "{call}", print_call },
	{ "{other call}", print_other_call },
	{ "{request}", print_request },
	{ "{valid request}", print_valid_request },
	{ "{fault}", print_fault },
	{ "{expected}", print_expected },
	{ "{observed}", print_observed },
	{ "{EXPECTED}", print_expected_errno },
	{ "{OBSERVED}", print_observed_errno },
	{ "{allowed}", print_allowed },
	{ "{status}", print_status },
	{ "{right}", print_right },
	{ "{wrong}", print_wrong },
	{ "{aspect}", print_aspect },
	{ "{frame}", print_frame },
	{ "{title}", print_title },
	{ "{detail}", print_detail },
	{ "{; detail}", print_further_detail },
};

static void fill_in(char sentence[BF_ACCOUNT_TEXT], const char *pattern,
		    const struct bf_finding *finding)
{
	size_t length;
	char *text;
	FILE *out = bf_text_open(&text, &length);

	while (*pattern) {
		size_t i = 0;

		while (i < BF_COUNT(placeholders) &&
		       strncmp(pattern, placeholders[i].word, strlen(placeholders[i].word)) != 0)
			i++;
		if (i == BF_COUNT(placeholders)) {
			fputc(*pattern++, out);
			continue;
		}
		placeholders[i].print(out, finding);
		pattern += strlen(placeholders[i].word);
	}
	bf_text_close(out);
	bf_set_text(sentence, BF_ACCOUNT_TEXT, text);
	free(text);
}

static bool fits(const char *wanted, const char *word)
{
	return !wanted || !strcmp(wanted, word);
}

static const struct phrases *find_phrases(const struct bf_key *key)
{
	const struct phrases *row = phrases;

	while ((row->check && !bf_key_is_of(key, row->check)) || !fits(row->fault, key->fault) ||
	       !fits(row->expected, key->expected) || !fits(row->observed, key->observed))
		row++;
	return row;
}

static void describe_rule(const struct bf_finding *finding, struct bf_account *account)
{
	static const struct {
		const char *label, *text;
	} standings[] = {
		[BF_STANDING_UNWITNESSED] = { "rule has no witness",
					      "no witness: no run on such a card is known to bear "
					      "it out, so the rule may be wrong" },
		[BF_STANDING_WITNESSED] = { "rule is witnessed", "witnessed: others have seen it "
								 "on such cards, or test for it" },
		[BF_STANDING_DOCUMENTED] = { "rule is documented", "documented" },
	};
	const char *text = "how sure it is was not recorded";

	account->standing = "";
	if (!finding->basis[0] && !finding->has_standing) {
		BF_SET_TEXT(account->rule, "none is needed: no program may cause this");
		return;
	}
	if (finding->has_standing) {
		account->standing = standings[finding->standing].label;
		account->is_doubtful = finding->standing == BF_STANDING_UNWITNESSED;
		text = standings[finding->standing].text;
	}
	snprintf(account->rule, sizeof(account->rule), "%s. Basis: %s%s", text, finding->basis,
		 finding->late ? ". It rests on a missed deadline" : "");
}

static void describe_device(const struct bf_finding *finding, struct bf_account *account)
{
	static const char *const blames[BF_BLAME_UNKNOWN + 1] = {
		[BF_BLAME_LOCAL] = " The first host is to blame",
		[BF_BLAME_PEER] = " The second host is to blame",
		[BF_BLAME_BOTH] = " Each host shows it by itself",
		[BF_BLAME_UNKNOWN] = " Neither host shows it by itself",
	};
	const struct wording versions[] = { { "rdma-core", finding->library },
					    { "kernel", finding->kernel },
					    { "firmware", finding->firmware } };
	bool is_virtual = bf_vnic_is_device(finding->device) || finding->model[0];
	bool is_software =
		!strcmp(finding->key.provider, "rxe") || !strcmp(finding->key.provider, "siw");
	size_t used;

	account->device = is_virtual	? "virtual NIC"
			  : is_software ? "software device"
					: "real device";
	used = snprintf(account->seen_on, sizeof(account->seen_on), "%s, a %s%s", finding->device,
			account->device, is_virtual || is_software ? " and not hardware" : "");
	for (size_t i = 0; i < BF_COUNT(versions); i++)
		if (versions[i].text[0])
			used += snprintf(account->seen_on + used, sizeof(account->seen_on) - used,
					 "; %s %s", versions[i].word, versions[i].text);
	if (finding->peer[0])
		snprintf(account->seen_on + used, sizeof(account->seen_on) - used,
			 ". The other end: %s.%s", finding->peer, blames[finding->blames] ?: "");
}

void bf_finding_account(const struct bf_finding *finding, struct bf_account *account)
{
	const struct phrases *row = find_phrases(&finding->key);

	*account = (struct bf_account){ 0 };
	fill_in(account->headline, row->headline, finding);
	fill_in(account->expected, row->was_expected, finding);
	fill_in(account->observed, row->happened, finding);
	describe_rule(finding, account);
	describe_device(finding, account);
}
