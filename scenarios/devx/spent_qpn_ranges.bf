badflow 1
# A range of reserved QP numbers goes back to the device once all of them have been used and freed.
needs devx

repeat 300
  brief = create_devx devx_object=reserved_qpn
  freed = destroy brief
  expect freed result=ok
end
