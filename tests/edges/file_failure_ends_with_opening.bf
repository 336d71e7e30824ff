badflow 1
# An opening ends every failure that has been chosen, also one of a file that it did not get to.
needs virtual
choose fail_file=6
open_device
repeat 8
  c = query_pkey
  expect c result=ok
end
