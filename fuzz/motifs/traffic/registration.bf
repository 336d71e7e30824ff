badflow 1
# A request between MRs that were registered in one of the other ways.
weight 3
needs read
vary form args needs = \
	constant constant=yes "",
	iova "verb=iova iova=4096" "",
	ex verb=ex reg_mr_ex,
	dmabuf backing=dmabuf dmabuf,
	dmabuf_offset "backing=dmabuf offset=4104 iova=8" dmabuf,
	ex_dmabuf "verb=ex backing=dmabuf" reg_mr_ex,
	on_demand access=local_write|remote_write|remote_read|remote_atomic|mw_bind|on_demand odp,
	implicit backing=implicit implicit_odp,
	unmapped backing=unmapped odp

a, b = pair
x = reg_mr pd=a $args
y = reg_mr pd=b $args
post a api=$api op=$one_sided remote=y:0
post a api=$api op=read sge=x:0:$len remote=y:0
include pause
