badflow 1
# However an MR is registered, its keys reach its bytes and no others.
needs read, !iwarp
vary form need args = plain "" verb=plain, constant "" constant=yes, iova "" "verb=iova iova=0x10000", \
  constant_iova "" "constant=yes iova=0x10000", \
  relaxed "" "constant=yes access=local_write|remote_read|relaxed_ordering", \
  optional "" "verb=iova access=local_write|remote_read|0x20000000", \
  ex reg_mr_ex verb=ex, ex_iova reg_mr_ex "verb=ex iova=0x10008 offset=8", \
  dmabuf dmabuf backing=dmabuf, dmabuf_offset dmabuf "backing=dmabuf offset=4104 iova=0x10008", \
  dv_dmabuf reg_mr_ex "verb=dv_dmabuf offset=4096 iova=0x20000", \
  ex_dmabuf reg_mr_ex "verb=ex backing=dmabuf offset=4104 iova=0x10008", \
  on_demand odp access=local_write|remote_read|on_demand, \
  ex_on_demand odp "verb=ex access=local_write|remote_read|on_demand"
needs $need
when form=ex|ex_iova|dv_dmabuf|ex_dmabuf|ex_on_demand: needs mlx5, reg_mr_ex

choose distinct_rkeys=yes
a, b = pair
mine = reg_mr pd=a len=1000 $args
theirs = reg_mr pd=b len=1000 $args
first = post a op=read sge=mine:0:200 remote=theirs:800
last = post a op=read sge=mine:800:200 remote=theirs:0
settle
beyond = post a op=read len=200 remote=theirs:801
settle
expect first status=success data=first
expect last status=success data=last
expect beyond status=rem_access_err
