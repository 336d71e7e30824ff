badflow 1
# Freeing the last number of a reserved range survives a destroy command that fails.
needs devx, virtual

own = open_device
choose fail_destroy=1
repeat 128
  number = create_devx devx_object=reserved_qpn
  destroy number
end
