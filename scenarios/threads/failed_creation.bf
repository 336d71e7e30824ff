badflow 1
# A creation that fails gives back its share of a table or a page, while another thread takes one.
needs mlx5, virtual
vary failure choice make = huge_ring fail_fork=1 create_cq, cq fail_command=1 create_cq, \
  qp fail_command=1 "create_qp pd=domain cq=queue", srq fail_command=1 "create_srq pd=domain"
vary cqe_version = 1, 0
omit cqe_version=0 failure=huge_ring|cq

when cqe_version=0: choose cqe_version_0=yes
when cqe_version=0: open_device
when failure=huge_ring: open_device env_cq_pages=huge
domain = alloc_pd
queue = create_cq
choose $choice
parallel
  x = $make
  y = $make
end
expect x result!=ok
expect y result=ok
