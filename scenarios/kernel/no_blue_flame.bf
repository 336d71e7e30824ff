badflow 1
# Without write combining there is no blue-flame page, and traffic goes through an uncached one.
needs virtual, mlx5
vary uars = dynamic, static

when uars=dynamic: choose lacks=blueflame
when uars=static: choose lacks=blueflame static_uars=yes
open_device
when uars=dynamic: page = create_devx devx_object=uar
a, b = pair
w = post a op=write
settle
when uars=dynamic: expect page result=refused
expect w status=success
