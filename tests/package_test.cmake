# Installs BUILD, then builds the example of SOURCE against the installed package and runs it.
set(work ${BUILD}/package-test)
file(REMOVE_RECURSE ${work})

macro(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
endmacro()

function(expect pattern)
  if(NOT printed MATCHES "${pattern}")
    message(FATAL_ERROR "Expected ${pattern}, but got: ${printed}")
  endif()
endfunction()

run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${work}/prefix)
run(${CMAKE_COMMAND} -S ${SOURCE}/examples/library -B ${work}/build -G Ninja
    -DCMAKE_PREFIX_PATH=${work}/prefix)
run(${CMAKE_COMMAND} --build ${work}/build)
run(${work}/build/readings ${work}/out)
expect("^30 cells in 2 files\nsensor-7 at 1700000120000: 29\n")
run(${work}/prefix/bin/hbulk scan ${work}/out-sensor-7)
expect("^sensor-7\tm\tcelsius\t1700000120000\tPut\t29\n$")
file(REMOVE_RECURSE ${work})
