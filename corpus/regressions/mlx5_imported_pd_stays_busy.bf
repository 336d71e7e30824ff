badflow 1
# A PD that holds nothing can be freed through one handle while another is still open.
needs mlx5, memcpy
domain = alloc_pd
other = import_pd domain
copier = create_qp pd=other ops=memcpy
destroy copier
destroy domain
