badflow 1
# A QP whose destroy the kernel has refused can be destroyed afterwards.
needs efa, virtual

a = create_qp
choose fail_destroy=1
destroy a
destroy a
