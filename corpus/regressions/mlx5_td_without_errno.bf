badflow 1
# A thread domain that finds no doorbell, without blue flame and on a kernel from before 5.7, fails with an errno.
needs mlx5, virtual

choose lacks=blueflame static_uars=yes
open_device
alloc_td
