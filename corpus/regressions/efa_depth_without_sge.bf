badflow 1
# efadv_get_max_rq_depth with max_recv_sge 0 gives a depth or an error.
needs efa

get_max_rq_depth max_recv_sge=0
