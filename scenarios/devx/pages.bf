badflow 1
# The page of a UAR or a VAR can be mapped where the library says, and a UAR serves a CQ.
needs devx
vary object = uar, uar_nc, uar_dedicated, var, var_tlp
vary kernel = new, old
omit kernel=old object!=uar

when kernel=old: needs virtual
when kernel=old: choose static_uars=yes
when kernel=old: own = open_device
repeat 5
  page = create_devx devx_object=$object
  when kernel=new: mapping = map_devx page
  when object=uar|uar_nc|uar_dedicated: q = create_devx devx_object=cq uar=page
end
when kernel=new: expect mapping result=ok if=model
when kernel=old: expect q result=ok
