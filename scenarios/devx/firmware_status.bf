badflow 1
# A command that the library writes turns the firmware's status into the errno that the kernel's own would get.
needs devx, model, lag
vary status errno = 0x01 eio, 0x02 einval, 0x03 einval, 0x04 eio, 0x05 einval, 0x06 ebusy, 0x08 enomem, 0x09 einval, \
  0x0a einval, 0x0f eagain, 0x10 einval, 0x30 einval, 0x40 einval, 0x50 eio, 0x51 eio, 0x77 eio

own = open_device
a, b = pair
h = create_ah grh=yes
choose fail_status=$status fail_command=1
sport = set_udp_sport a
choose fail_command=1
bond = query_lag_port a
choose fail_command=2
port = query_lag_port a
choose fail_command=3
change = set_lag_port a
choose fail_command=1
number = create_devx devx_object=reserved_qpn
choose fail_command=1
mapping = map_ah h devx_queue=a
choose fail_command=1
key = create_mkey
choose fail_command=1
raw = devx_query a
expect sport result=$errno
expect bond result=$errno
expect port result=$errno
expect change result=$errno
expect number result=$errno
expect mapping result=$errno
expect key result=$errno
expect raw result=eremoteio firmware_status=$status
