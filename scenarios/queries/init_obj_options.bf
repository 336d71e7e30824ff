badflow 1
# mlx5dv_init_obj follows each option of a queue, of its domain and of its context, and the traffic so far.
needs mlx5, virtual
vary context choices variables = usual eager=no "", signed eager=no "env_qp_signature=yes env_srq_signature=yes", \
  old "static_uars=yes cqe_version_0=yes" "", high "high_uars=yes next_number=0xa5c3f1" env_cqe_size=128, \
  uncached lacks=blueflame ""
vary domain args = plain "", own "td=single allocator=own"

choose $choices
open_device $variables
single = alloc_td
parent = parent_domain $args
queue = create_cq pd=parent
shared = create_srq pd=parent max_wr=3 max_sge=4
a, b = pair pd=parent cq=queue srq=shared max_recv_sge=4
repeat 5
  post_recv shared
  post a
  settle query=no
end
of_qp = init_obj a query_mask=2^64-1
init_obj b
init_obj shared query_mask=1
init_obj queue
init_obj parent
expect of_qp result=ok
