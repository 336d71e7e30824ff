badflow 1
# Threads may create the first object of a table or a page at once, or one while another destroys the last.
needs mlx5, model
vary object need make = cq "" create_cq, huge_cq "" create_cq, qp "" "create_qp cq=queue", mkey mkey create_mkey
vary calls = create, destroy_first, destroy_last
vary cqe_version = 1, 0
omit cqe_version=0 object!=qp
needs $need
when cqe_version=0: needs virtual
when object=huge_cq: needs virtual

when cqe_version=0: choose cqe_version_0=yes
when object!=huge_cq: open_device
when object=huge_cq: open_device env_cq_pages=huge
when object=qp: queue = create_cq
when calls!=create: old = $make
parallel
  when calls!=destroy_first: x = $make
  when calls=destroy_first: x = destroy old
  when calls!=destroy_last: y = $make
  when calls=destroy_last: y = destroy old
end
expect x result=ok
expect y result=ok
