badflow 1
# A UMEM holds a ring only if it is long enough and writable, and cannot go while it does.
needs devx, virtual
vary call sizes = plain "", ex umem_page_sizes=4096, dmabuf umem_source=dmabuf
vary fault arguments = none len=4104, short len=4103, read_only "len=4160 access=none"

u = reg_umem $arguments $sizes
q = create_devx devx_object=cq cqe=63 umem=u
when fault=none: busy = destroy u
when fault=none: destroy q
gone = destroy u
when fault=none: expect busy result=refused
when fault!=none: expect q result=eremoteio
expect gone result=ok
