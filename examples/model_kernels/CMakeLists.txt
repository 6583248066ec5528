cmake_minimum_required(VERSION 3.22)
project(model_kernels CXX)

find_package(InfiniBuild CONFIG REQUIRED)

# By default, the programs compile their kernels at run time, which needs Python and Triton. To
# build programs that run without Python, first run the programs on any device with the environment
# variable INFINI_JIT_RECORD=<file>. That file is a recording: it lists the variants that the run
# used. Then configure again with -DEXAMPLE_RECORDING=<file>.
set(EXAMPLE_RECORDING "" CACHE FILEPATH "A recording whose variants the programs embed")
if(EXAMPLE_RECORDING)
  set(frozen RECORDING "${EXAMPLE_RECORDING}" NO_JIT)
endif()

infini_add_jit_launcher(conv2d_kernels ${frozen} SOURCE conv2d.py KERNEL conv2d)

infini_add_jit_launcher(gdn_kernels ${frozen} SOURCE gdn_recurrent.py KERNEL recurrent)
foreach(kernel solve_chunks scan_chunks)
  infini_add_jit_launcher(
    gdn_kernels
    ${frozen}
    SOURCE gdn_chunked.py
    KERNEL ${kernel}
    CONSTANTS CHUNK=16
  )
endforeach()

infini_add_jit_launcher(moe_kernels ${frozen} SOURCE moe_routing.py KERNEL clear)
infini_add_jit_launcher(moe_kernels ${frozen} SOURCE moe_routing.py KERNEL route)
infini_add_jit_launcher(moe_kernels ${frozen} SOURCE moe_routing.py KERNEL align)
infini_add_jit_launcher(moe_kernels ${frozen} SOURCE moe_experts.py KERNEL grouped_matmul)
infini_add_jit_launcher(moe_kernels ${frozen} SOURCE moe_experts.py KERNEL combine)

infini_add_jit_launcher(attention_kernels ${frozen} SOURCE attention.py KERNEL attention)

enable_testing()
foreach(example conv2d gdn moe attention)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE ${example}_kernels)
  install(TARGETS ${example})
  infini_add_test(NAME ${example} COMMAND ${example})
endforeach()
foreach(example gdn moe)
  infini_add_test(NAME ${example}_batch COMMAND ${example} --batch)
endforeach()
