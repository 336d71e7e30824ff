badflow 1
# What libibverbs failed to read for one program's list of devices is not held against the next program.
vary turn = 1..4

list_devices
repeat 6
  choose fail_file=i*4+1
  list_devices
  choose fail_file=i*4+4
  list_devices
end
