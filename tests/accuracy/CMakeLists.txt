add_library(upsweep_accuracy_cases STATIC cases.cpp)
target_include_directories(upsweep_accuracy_cases PUBLIC ..)
target_link_libraries(upsweep_accuracy_cases PUBLIC upsweep::upsweep)

add_executable(upsweep-accuracy main.cpp)
target_link_libraries(upsweep-accuracy PRIVATE upsweep_accuracy_cases)

foreach(type float double)
  add_test(NAME accuracy.${type} COMMAND upsweep-accuracy ${type} 4)
  set_tests_properties(accuracy.${type} PROPERTIES ENVIRONMENT UPSWEEP_BACKEND=cpu)
endforeach()
