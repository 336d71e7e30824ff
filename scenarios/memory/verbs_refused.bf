badflow 1
# Every registering call refuses a remote write without the local one, and memory that is not there.
vary form need args = plain "" constant=yes, iova "" verb=iova, ex reg_mr_ex verb=ex, \
  dmabuf dmabuf verb=dmabuf, dv_dmabuf mlx5 verb=dv_dmabuf
vary fault bad = rights access=remote_write, unmapped "backing=unmapped access=local_write", \
  beyond_file "len=8192 file_len=4096", page_offset "offset=8 iova=0x10000"
omit fault=unmapped form=dmabuf|dv_dmabuf
omit fault=beyond_file|page_offset form!=dmabuf|dv_dmabuf
needs $need

refused = reg_mr $args $bad
made = reg_mr
expect refused result=refused
expect made result=ok
