badflow 1
# An unsolicited write with immediate needs no receive, and its completion says so.
needs unsolicited
mirrors test_qp_ex_srd_rdma_unsolicited_write_with_imm

far = create_cq readers=byte_len|imm|qp_num|unsolicited side=peer
a, b = pair peer_cq=far qp_flags=unsolicited
repeat 3: w = post a api=wr op=write_imm
settle
expect w status=success data=w
expect far completions=3
