badflow 1
# ibv_query_qp answers for each attribute alone.
needs model, rc

a, b = pair type=rc sig_all=yes timeout=13 retry=5 rnr_retry=4 rnr_timer=9 sq_psn=0x1234 rq_psn=0x4321 reads_out=2 reads_in=4
of_state = query_qp a mask=state
of_cur_state = query_qp a mask=cur_state
of_access = query_qp a mask=access
of_pkey_index = query_qp a mask=pkey_index
of_port = query_qp a mask=port
of_av = query_qp a mask=av
of_mtu = query_qp a mask=mtu
of_timeout = query_qp a mask=timeout
of_retry = query_qp a mask=retry
of_rnr_retry = query_qp a mask=rnr_retry
of_rq_psn = query_qp a mask=rq_psn
of_max_rd_atomic = query_qp a mask=max_rd_atomic
of_alt_path = query_qp a mask=alt_path
of_rnr_timer = query_qp a mask=rnr_timer
of_sq_psn = query_qp a mask=sq_psn
of_max_dest_rd_atomic = query_qp a mask=max_dest_rd_atomic
of_path_mig_state = query_qp a mask=path_mig_state
of_cap = query_qp a mask=cap
of_dest_qpn = query_qp a mask=dest_qpn
expect of_state state=rts sig_all=yes
expect of_timeout timeout=13
expect of_retry retry=5
expect of_rnr_retry rnr_retry=4
expect of_rnr_timer rnr_timer=9
expect of_sq_psn sq_psn=0x1234
expect of_rq_psn rq_psn=0x4321
expect of_max_rd_atomic reads_out=2
expect of_max_dest_rd_atomic reads_in=4
