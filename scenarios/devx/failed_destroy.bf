badflow 1
# A DevX object whose destroy fails is still there, and goes at the next try.
needs devx, virtual
vary object create = umem reg_umem, cq "create_devx devx_object=cq"

x = $create
choose fail_destroy=1
refusal = destroy x
when object=cq: devx_query x
gone = destroy x
expect refusal result=refused
expect gone result=ok
