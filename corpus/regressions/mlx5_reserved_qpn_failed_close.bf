badflow 1
# Closing a context that has reserved a QP number survives a destroy command that fails.
needs devx, virtual

own = open_device
number = create_devx devx_object=reserved_qpn
destroy number
choose fail_destroy=1
destroy own
