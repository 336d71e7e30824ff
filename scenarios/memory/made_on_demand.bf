badflow 1
# A pinned MR that is registered again for paging on demand, at a new range, takes advice.
needs odp, rereg_mr, model
vary range change = same access, new access|translation

mr = reg_mr
changed = rereg_mr mr change=$change access=local_write|on_demand
expect changed result=ok
advice = advise_mr sge=mr:0:100
when range=new: expect advice result=ok
