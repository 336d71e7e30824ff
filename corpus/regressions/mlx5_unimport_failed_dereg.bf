badflow 1
# A handle of a PD that has had a QP with memcpy can be given up though a destroy command fails.
needs mlx5, virtual, memcpy

domain = alloc_pd
other = import_pd domain
copier = create_qp pd=other ops=memcpy
destroy copier
choose fail_destroy=1
unimport other
