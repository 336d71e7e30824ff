badflow 1
# Reserved QP numbers are unique across the library's ranges, and each is freed once.
needs devx
vary count = 1, 3, 4, 5, 63, 64, 65, 127, 128, 129

own = open_device
create_qp
first = create_devx devx_object=reserved_qpn
repeat $count
  last = create_devx devx_object=reserved_qpn
end
beyond = free_qpn devx_number=last.devx_number+1
before = free_qpn devx_number=first.devx_number-1
destroy first
twice = free_qpn devx_number=first.devx_number
repeat $count
  brief = create_devx devx_object=reserved_qpn
  destroy brief
  free_qpn devx_number=brief.devx_number
end
expect beyond result=refused
expect before result=refused
expect twice result=refused
