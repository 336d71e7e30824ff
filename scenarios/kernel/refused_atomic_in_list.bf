badflow 1
# A list that is refused at an atomic, which the device lacks, keeps the request before it.
needs mlx5, virtual

choose lacks=atomic
open_device
a, b = pair
batch a api=post_send
  w = post a op=write
  refused = post a op=cmp_swap
end
expect refused result=refused
