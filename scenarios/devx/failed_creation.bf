badflow 1
# A DevX object whose creation fails leaves nothing behind, and the next one is made.
needs devx, model
vary object create = umem reg_umem, umem_ex "reg_umem umem_page_sizes=4096", uar "create_devx devx_object=uar", \
  var "create_devx devx_object=var", pacing "create_devx devx_object=pacing", \
  reserved_qpn "create_devx devx_object=reserved_qpn", cmd_comp "create_devx devx_object=cmd_comp", \
  event_channel "create_devx devx_object=event_channel", pd "create_devx devx_object=pd"
vary failure choice = command fail_command=1, allocation fail_alloc=1, second_allocation fail_alloc=2
omit failure=second_allocation object!=reserved_qpn|uar

own = open_device
repeat 6
  choose $choice
  $create
end
choose fail_command=0 fail_alloc=0
good = $create
expect good result=ok
