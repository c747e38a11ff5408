# Runs as the package is installed. It adds the libraries that a machine with only Python may lack. Each has its
# terms in licences/.

set(lib $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/upsweep/lib)
file(RENAME ${lib}/${file} ${lib}/${soname})  # a wheel holds no links
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${lib}/${soname} RESOLVED_DEPENDENCIES_VAR needed
  PRE_INCLUDE_REGEXES "^lib(fmt|gomp|hwy|xxhash)" PRE_EXCLUDE_REGEXES ".*")
file(MAKE_DIRECTORY ${lib}/openmp)
foreach(library IN LISTS needed)
  cmake_path(GET library FILENAME name)
  string(REGEX REPLACE "^libgomp" "openmp/libgomp" name ${name})  # upsweep/_openmp.py says why
  file(COPY_FILE ${library} ${lib}/${name})
endforeach()
