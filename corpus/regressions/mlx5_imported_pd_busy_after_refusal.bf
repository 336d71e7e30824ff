badflow 1
# A QP that was refused leaves nothing that keeps its PD from being freed.
needs mlx5, memcpy
domain = alloc_pd
other = import_pd domain
create_qp pd=other ops=memcpy max_recv_sge=33
destroy domain
