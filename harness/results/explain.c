#include "harness/results/explain.h"

#include <infiniband/mlx5dv.h>
#include <stdlib.h>
#include <string.h>

/* clang-format off */
#define STATUS(code, ...) { BF_TOPIC_STATUS, IBV_WC_##code, __VA_ARGS__, NULL, NULL }
#define EVENT(code, ...) { BF_TOPIC_EVENT, IBV_EVENT_##code, __VA_ARGS__, NULL, NULL }
#define SYNDROME(code, status) \
	{ BF_TOPIC_SYNDROME, MLX5_CQE_SYNDROME_##code, status, NULL, NULL, "mlx5", NULL }
#define EFA(code, status, meaning) \
	{ BF_TOPIC_VENDOR, code, status, meaning, NULL, "efa", EFA_SOURCE }
#define MLX5(code, status, meaning, source) \
	{ BF_TOPIC_VENDOR, code, status, meaning, NULL, "mlx5", source }
/* clang-format on */
#define EFA_SOURCE "efa_io_defs.h in rdma-core, efa_errno.h in libfabric"
#define UNEQUAL_MTUS "the two sides have unequal MTUs: compare active_mtu in `ibv_devinfo`"
#define VIRTUAL_ONLY "virt_mlx5 gives it, and a card may not"
#define OF_RD                                                                                      \
	"an error of Reliable Datagram",                                                           \
		"no current device has that transport, so the completion is probably corrupt"

const struct bf_explanation bf_explanations[] = {
	STATUS(SUCCESS, "success", "the request was carried out",
	       "on UD, UC and iWARP this does not prove that the peer took it"),
	STATUS(LOC_LEN_ERR, "loc_len_err", "a local length is wrong",
	       "the receive is shorter than the message that came\n"
	       "the message is longer than the port allows, or on UD than the MTU\n"
	       "a UD receive has no room for the 40-byte GRH\n" UNEQUAL_MTUS),
	STATUS(LOC_QP_OP_ERR, "loc_qp_op_err", "the QP cannot carry out the request",
	       "the opcode does not fit the QP's type\n"
	       "the WQE is malformed, or was overwritten in a full queue\n"
	       "the address handle is gone, or belongs to another PD"),
	STATUS(LOC_EEC_OP_ERR, "loc_eec_op_err", OF_RD),
	STATUS(LOC_PROT_ERR, "loc_prot_err", "a local buffer is not covered by its lkey",
	       "the lkey is wrong, deregistered, or of another PD\n"
	       "the SGE reaches outside the MR\n"
	       "a receive, read or atomic lands in an MR without local_write\n"
	       "with GPU memory, PCIe ACS or the IOMMU blocks the card's way to the GPU: look for "
	       "SrcValid+ in `lspci -vvv`, and try NCCL_NET_GDR_LEVEL=0"),
	STATUS(WR_FLUSH_ERR, "wr_flush_err",
	       "the QP was in error, so the request was not carried out",
	       "an earlier request failed: look for the first completion with another status\n"
	       "the peer's request failed here: look for an async event\n"
	       "the program moved the QP to ERR\n"
	       "if the first error is not in this log, it is in the peer's"),
	STATUS(MW_BIND_ERR, "mw_bind_err", "a memory window could not be bound or invalidated",
	       "the MR lacks mw_bind, or local_write for a writable window\n"
	       "the range lies outside the MR, or the PDs differ\n"
	       "a type 2 window is still bound"),
	STATUS(BAD_RESP_ERR, "bad_resp_err", "the peer's answer does not fit the request",
	       "two connections use one QP number\n" UNEQUAL_MTUS),
	STATUS(LOC_ACCESS_ERR, "loc_access_err",
	       "an incoming write with immediate was refused here",
	       "the peer used a wrong rkey or range, or the MR lacks remote_write"),
	STATUS(REM_INV_REQ_ERR, "rem_inv_req_err", "the peer found the request invalid",
	       "its receive is too short\n"
	       "its QP's access flags do not allow the operation\n"
	       "an atomic is not aligned to 8 bytes\n"
	       "more reads are in flight than its max_dest_rd_atomic\n" UNEQUAL_MTUS),
	STATUS(REM_ACCESS_ERR, "rem_access_err", "the peer refused access to its memory",
	       "the rkey is wrong, deregistered, invalidated, or of another PD\n"
	       "the range reaches outside the MR or window\n"
	       "the MR lacks remote_read, remote_write or remote_atomic"),
	STATUS(REM_OP_ERR, "rem_op_err", "the peer failed while it carried out the request",
	       "its receive has a bad lkey or range: look at its completion\n"
	       "with GPU memory, PCIe ACS or the IOMMU on its host blocks the way to the GPU\n"
	       "on EFA, it has no address handle for this side"),
	STATUS(RETRY_EXC_ERR, "retry_exc_err", "the peer never answered",
	       "its QP is not in RTR or RTS, or is gone\n"
	       "on RoCE, a wrong GID, if it fails at once: the index (NCCL_IB_GID_INDEX, "
	       "perftest's "
	       "-x) must name an address of the same RoCE version that the peer can reach\n"
	       "the LID, QP number or PSN is wrong\n"
	       "the fabric drops packets: check the MTU, and on RoCE the PFC settings"),
	STATUS(RNR_RETRY_EXC_ERR, "rnr_retry_exc_err", "the peer had no receive posted",
	       "it posts its receives too late, or its SRQ ran dry\n"
	       "rnr_retry or its min_rnr_timer is too low"),
	STATUS(LOC_RDD_VIOL_ERR, "loc_rdd_viol_err", OF_RD),
	STATUS(REM_INV_RD_REQ_ERR, "rem_inv_rd_req_err", "the datagram's destination is invalid",
	       "on EFA, the peer's QP does not exist or is in error"),
	STATUS(REM_ABORT_ERR, "rem_abort_err", "the peer aborted the operation",
	       "its QP was reset or destroyed in the middle of the message\n"
	       "on an SRQ of mlx5, UCX takes it as normal, and posts the receive again"),
	STATUS(INV_EECN_ERR, "inv_eecn_err", OF_RD),
	STATUS(INV_EEC_STATE_ERR, "inv_eec_state_err", OF_RD),
	STATUS(FATAL_ERR, "fatal_err", "the device has failed",
	       "look at the kernel log and at `devlink health`"),
	STATUS(RESP_TIMEOUT_ERR, "resp_timeout_err", "the peer did not answer in time",
	       "its host is down\n"
	       "on EFA, the security group does not allow all traffic to and from itself"),
	STATUS(GENERAL_ERR, "general_err", "an error that has no status of its own",
	       "the library does not know the device's code: look at vendor_err"),
	STATUS(TM_ERR, "tm_err", "a tag matching operation failed",
	       "the tag that it removes has been matched already"),
	STATUS(TM_RNDV_INCOMPLETE, "tm_rndv_incomplete", "software must finish the rendezvous",
	       "the device matched the tag, and could not fetch the data itself"),

	EVENT(CQ_ERR, "cq_err", "the CQ overran or cannot be written",
	      "it is smaller than the queues that use it, or is polled too rarely"),
	EVENT(QP_FATAL, "qp_fatal", "the QP failed, and no completion could say why",
	      "its CQ is in error\n"
	      "a WQE could not be read"),
	EVENT(QP_REQ_ERR, "qp_req_err", "this QP refused an invalid request, and is in error",
	      "see rem_inv_req_err, which the peer got\n" UNEQUAL_MTUS),
	EVENT(QP_ACCESS_ERR, "qp_access_err", "this QP refused access to memory, and is in error",
	      "the peer used a wrong rkey or range: see rem_access_err, which it "
	      "got\n" UNEQUAL_MTUS),
	EVENT(COMM_EST, "comm_est", "the first packet came while the QP was in RTR",
	      "the peer was connected first, which is no error"),
	EVENT(SQ_DRAINED, "sq_drained", "the send queue has stopped, in SQD",
	      "the program asked for it\n"
	      "on mlx5, a signature check failed on a QP with pipelining"),
	EVENT(PATH_MIG, "path_mig", "the QP has moved to its alternate path",
	      "the first path failed"),
	EVENT(PATH_MIG_ERR, "path_mig_err", "the QP could not move to its alternate path",
	      "the two sides' alternate paths do not match"),
	EVENT(DEVICE_FATAL, "device_fatal", "the device has failed, with every object on it",
	      "a firmware or PCI error: look at the kernel log and at `devlink health`\n"
	      "the driver was unloaded, or the device reset"),
	EVENT(PORT_ACTIVE, "port_active", "the port has come up", "the link is back"),
	EVENT(PORT_ERR, "port_err", "the port has gone down",
	      "a cable or switch failed, or the network interface was taken down"),
	EVENT(LID_CHANGE, "lid_change", "the port has a new LID", "the subnet manager restarted"),
	EVENT(PKEY_CHANGE, "pkey_change", "the P_Key table has changed",
	      "the subnet manager changed the partitions"),
	EVENT(SM_CHANGE, "sm_change", "the port has a new subnet manager", "the old one went away"),
	EVENT(SRQ_ERR, "srq_err", "the SRQ has failed", "a receive WQE could not be read"),
	EVENT(SRQ_LIMIT_REACHED, "srq_limit_reached", "the SRQ holds fewer receives than its limit",
	      "it was armed with modify_srq, and has to be armed again"),
	EVENT(QP_LAST_WQE_REACHED, "qp_last_wqe_reached", "the QP will take no more from its SRQ",
	      "it went to ERR, and may be destroyed once its CQ is drained"),
	EVENT(CLIENT_REREGISTER, "client_reregister",
	      "the subnet manager wants registrations again", "it restarted"),
	EVENT(GID_CHANGE, "gid_change", "the GID table has changed",
	      "an IP address came or went, so a GID index may now mean another"),
	EVENT(WQ_FATAL, "wq_fatal", "a work queue has failed", "its CQ is in error"),

	/* What an mlx5 card writes into a CQE, and the status that the library makes of it. */
	SYNDROME(LOCAL_LENGTH_ERR, "loc_len_err"),
	SYNDROME(LOCAL_QP_OP_ERR, "loc_qp_op_err"),
	SYNDROME(LOCAL_PROT_ERR, "loc_prot_err"),
	SYNDROME(WR_FLUSH_ERR, "wr_flush_err"),
	SYNDROME(MW_BIND_ERR, "mw_bind_err"),
	SYNDROME(BAD_RESP_ERR, "bad_resp_err"),
	SYNDROME(LOCAL_ACCESS_ERR, "loc_access_err"),
	SYNDROME(REMOTE_INVAL_REQ_ERR, "rem_inv_req_err"),
	SYNDROME(REMOTE_ACCESS_ERR, "rem_access_err"),
	SYNDROME(REMOTE_OP_ERR, "rem_op_err"),
	SYNDROME(TRANSPORT_RETRY_EXC_ERR, "retry_exc_err"),
	SYNDROME(RNR_RETRY_EXC_ERR, "rnr_retry_exc_err"),
	SYNDROME(REMOTE_ABORTED_ERR, "rem_abort_err"),

	EFA(1, "wr_flush_err", "flushed as the QP was destroyed"),
	EFA(2, "loc_qp_op_err", "an internal error of the QP"),
	EFA(3, "loc_qp_op_err", "the device lacks the operation"),
	EFA(4, "loc_qp_op_err", "a bad address handle"),
	EFA(5, "loc_prot_err", "the lkey is unknown or does not cover the address"),
	EFA(6, "loc_len_err", "message too long"),
	EFA(7, "rem_access_err", "the rkey is unknown or does not cover the address"),
	EFA(8, "rem_abort_err", "the peer reset the connection"),
	EFA(9, "rem_inv_rd_req_err", "the peer's QP does not exist or is in error"),
	EFA(10, "rnr_retry_exc_err", "the peer has no receive posted"),
	EFA(11, "rem_inv_req_err", "the peer's receive is too short"),
	EFA(12, "bad_resp_err", "the peer answered with an unexpected status"),
	EFA(13, "resp_timeout_err", "a peer that used to answer has stopped"),
	EFA(14, "rem_op_err", "the peer has no address handle for this side"),
	EFA(15, "resp_timeout_err", "the peer has never answered"),
	EFA(18, "rem_inv_req_err", "the peer has not enabled a feature that the request uses"),

	/* The vendor publishes no list. These are what public bug reports show with each status. */
	MLX5(0x32, "loc_prot_err", "reported with a bad lkey in a receive",
	     "UCX pull request 7801"),
	MLX5(0x51, "loc_prot_err", "reported with GPU memory, usually behind PCIe ACS",
	     "NCCL issue 928, perftest issue 173"),
	MLX5(0x52, "loc_prot_err", "reported with a bad lkey in a send", "UCX pull request 4727"),
	MLX5(0x53, "loc_prot_err", "reported with a send", "warp17 issue 81"),
	MLX5(0x68, "loc_qp_op_err", "reported with a UD send and a DC atomic that the QP refused",
	     "UCX issues 1151 and 3618"),
	MLX5(0x78, "mw_bind_err", "reported with a failed fast registration",
	     "kernel logs of NFS and NVMe over RDMA, in mails to the kernel's lists"),
	MLX5(0x81, "retry_exc_err", "reported with a wrong GID or a dead peer",
	     "NCCL issues 426 and 1405, UCX issue 5199"),
	MLX5(0x88, "rem_access_err", "reported with a bad rkey or remote range", "UCX issue 5410"),
	MLX5(0x89, "rem_op_err", "reported with a failure at the peer", "UCX issue 5472"),
	MLX5(0x8a, "rem_inv_req_err", "reported with a request that the peer refused",
	     "NCCL issue 1710"),
	MLX5(0x93, "rem_abort_err", "a receive met a page fault of on-demand paging",
	     "mlx5dv.h in rdma-core, UCX pull request 5667"),
	MLX5(0x99, "rem_abort_err", "reported with an SRQ receive whose message was not finished",
	     "UCX pull request 5667"),
	MLX5(0xf4, "wr_flush_err", "reported with a flushed receive", "published logs of NCCL"),
	MLX5(0xf9, "wr_flush_err", "reported with a flush after an error",
	     "NCCL issues 1353 and 1405"),
	MLX5(0x32, "loc_access_err", VIRTUAL_ONLY, NULL),
	MLX5(0x68, "loc_len_err", VIRTUAL_ONLY, NULL),
	MLX5(0x6b, "loc_qp_op_err", VIRTUAL_ONLY, NULL), /* in stored runs */
	MLX5(0x87, "rnr_retry_exc_err", VIRTUAL_ONLY, NULL),
	MLX5(0x87, "bad_resp_err", VIRTUAL_ONLY, NULL),
	{ 0 },
};

const char *bf_explanation_wording(const struct bf_explanation *entry)
{
	if (entry->provider)
		return NULL;
	return entry->topic == BF_TOPIC_STATUS ? ibv_wc_status_str(entry->code)
					       : ibv_event_type_str(entry->code);
}

static bool is_called(const struct bf_explanation *entry, const char *name)
{
	const char *prefix = entry->topic == BF_TOPIC_STATUS ? "IBV_WC_" : "IBV_EVENT_";

	if (!strcasecmp(name, bf_explanation_wording(entry)))
		return true;
	if (!strncasecmp(name, prefix, strlen(prefix)))
		name += strlen(prefix);
	return !strcasecmp(name, entry->name);
}

const struct bf_explanation *bf_explain_name(const char *name)
{
	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
		if (!entry->provider && is_called(entry, name))
			return entry;
	return NULL;
}

const struct bf_explanation *bf_explain_code(enum bf_topic topic, unsigned long code)
{
	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
		if (entry->topic == topic && entry->code == code)
			return entry;
	return NULL;
}

unsigned long bf_finding_vendor_code(const struct bf_finding *finding)
{
	const char *vendor = strstr(finding->detail, "vendor_err");

	return vendor ? strtoul(vendor + strcspn(vendor, "0123456789"), NULL, 0) : 0;
}

const struct bf_explanation *bf_explain_finding(const struct bf_finding *finding)
{
	const struct bf_explanation *general = bf_explain_name(finding->key.observed);
	unsigned long code = bf_finding_vendor_code(finding);

	if (!general || (general->topic == BF_TOPIC_STATUS && general->code == IBV_WC_SUCCESS))
		return NULL;
	for (const struct bf_explanation *entry = bf_explanations; entry->name; entry++)
		if (entry->topic == BF_TOPIC_VENDOR &&
		    !strcmp(entry->provider, finding->key.provider) &&
		    !strcmp(entry->name, general->name) && entry->code == code)
			return entry;
	return general;
}
