badflow 1
# A UAR's page becomes a dma-buf, and a failure to export it leaves no descriptor.
needs devx, devx_export, virtual

page = create_devx devx_object=uar
choose fail_command=1
bad = export_uar page
good = export_uar page
expect bad result=refused
expect good result=ok
