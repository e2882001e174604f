/*
 * Preloading does not catch a mark that is looked up in libpapi or liblikwid itself, by dlsym() on
 * the library's handle, as Python's ctypes and Julia's ccall do. So when either library is loaded,
 * the entries of its marks in its dynamic symbol table are made to point to ours. A plugin that
 * brought the library along under RTLD_DEEPBIND may be bound to it by then, and is bound again.
 */
#include <errno.h>
#include <link.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "shim.h"

struct relocations {
    const ElfW(Rela) * items;
    size_t bytes;
};

struct symbol_table {
    const struct dl_phdr_info *object;
    ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *hash; /* the GNU hash section */
    struct relocations of_calls, of_data;
};

/* The dynamic linker makes these addresses absolute, unless the dynamic section is read-only. */
static void *address_in(const struct dl_phdr_info *object, ElfW(Addr) address)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ELF's addresses are integers. */
    return (void *)(address < object->dlpi_addr ? object->dlpi_addr + address : address);
}

static struct symbol_table symbol_table_of(const struct dl_phdr_info *object)
{
    struct symbol_table table = {.object = object};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC)
            continue;
        const ElfW(Dyn) *entry = address_in(object, object->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_SYMTAB)
                table.symbols = address_in(object, entry->d_un.d_ptr);
            else if (entry->d_tag == DT_STRTAB)
                table.names = address_in(object, entry->d_un.d_ptr);
            else if (entry->d_tag == DT_GNU_HASH)
                table.hash = address_in(object, entry->d_un.d_ptr);
            else if (entry->d_tag == DT_JMPREL)
                table.of_calls.items = address_in(object, entry->d_un.d_ptr);
            else if (entry->d_tag == DT_PLTRELSZ)
                table.of_calls.bytes = entry->d_un.d_val;
            else if (entry->d_tag == DT_RELA)
                table.of_data.items = address_in(object, entry->d_un.d_ptr);
            else if (entry->d_tag == DT_RELASZ)
                table.of_data.bytes = entry->d_un.d_val;
        }
    }
    return table;
}

static bool is_complete(const struct symbol_table *table)
{
    return table->symbols && table->names && table->hash;
}

/* The symbols that an object defines come last, and each hash chain ends with an odd number. */
static size_t symbol_count(const struct symbol_table *table)
{
    const uint32_t bucket_count = table->hash[0];
    const uint32_t first_defined = table->hash[1];
    const uint32_t bloom_words = table->hash[2];
    const uint32_t *buckets = &table->hash[4 + bloom_words * (sizeof(ElfW(Addr)) / 4)];
    const uint32_t *chains = &buckets[bucket_count];
    size_t last = 0;
    for (size_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (last < first_defined)
        return 0;
    while (!(chains[last - first_defined] & 1))
        last++;
    return last + 1;
}

/* The dynamic linker has made the whole pages of the RELRO segment read-only. */
static int protection_of(const struct dl_phdr_info *object, const void *address, size_t page_size)
{
    const uintptr_t offset = (uintptr_t)address - object->dlpi_addr;
    int protection = PROT_READ;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        const uintptr_t end = segment->p_vaddr + segment->p_memsz;
        if (offset < segment->p_vaddr || offset >= end)
            continue;
        if (segment->p_type == PT_GNU_RELRO && offset < end - end % page_size)
            return PROT_READ;
        if (segment->p_type == PT_LOAD)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static void overwrite(const struct dl_phdr_info *object, ElfW(Addr) * word, ElfW(Addr) value)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    const size_t page_size = getauxval(AT_PAGESZ);
    char *page = (char *)word - (uintptr_t)word % page_size;
    const int protection = protection_of(object, word, page_size);
    if (mprotect(page, page_size, protection | PROT_WRITE) != 0) {
        shim_tell_once(&has_told, "marks that are looked up in the library itself will not be "
                                  "counted, as the system forbids changing its symbol table");
        return;
    }
    *word = value;
    mprotect(page, page_size, protection);
}

static bool is_defined_function(const ElfW(Sym) * symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

/* From libpapi or liblikwid to the shim. */
struct redirection {
    struct symbol_table ours;
    size_t our_count;
    ElfW(Addr) lowest, highest; /* of the library's marks that have just been redirected; or 0 */
};

/* Gives the address of the shim's function of that name, or 0. */
static ElfW(Addr) our_mark(const struct redirection *redirection, const char *name)
{
    const struct symbol_table *ours = &redirection->ours;
    for (size_t i = 0; i < redirection->our_count; i++) {
        const ElfW(Sym) *mark = &ours->symbols[i];
        if (is_defined_function(mark) && strcmp(&ours->names[mark->st_name], name) == 0)
            return ours->object->dlpi_addr + mark->st_value;
    }
    return 0;
}

static void rebind(const struct symbol_table *table, struct relocations relocations,
                   const struct redirection *redirection)
{
    for (size_t i = 0; relocations.items && i < relocations.bytes / sizeof(ElfW(Rela)); i++) {
        const ElfW(Rela) *relocation = &relocations.items[i];
        const size_t symbol = ELF64_R_SYM(relocation->r_info);
        if (!symbol || relocation->r_offset % sizeof(ElfW(Addr)))
            continue;
        ElfW(Addr) *word = address_in(table->object, relocation->r_offset);
        if (*word < redirection->lowest || *word > redirection->highest)
            continue;
        const ElfW(Addr) mark =
            our_mark(redirection, &table->names[table->symbols[symbol].st_name]);
        if (mark)
            overwrite(table->object, word, mark);
    }
}

static int rebind_object(struct dl_phdr_info *object, size_t size, void *redirection)
{
    (void)size;
    const struct symbol_table table = symbol_table_of(object);
    rebind(&table, table.of_calls, redirection);
    rebind(&table, table.of_data, redirection);
    return 0;
}

/* Redirects each function that both the object and the shim define. */
static int redirect_object(struct dl_phdr_info *object, size_t size, void *shim)
{
    (void)size;
    if (!object_is_named(object, "libpapi.so") && !object_is_named(object, "liblikwid.so"))
        return 0;
    struct redirection redirection = {.ours = symbol_table_of(shim)};
    const struct symbol_table theirs = symbol_table_of(object);
    if (!is_complete(&redirection.ours) || !is_complete(&theirs))
        return 0;
    redirection.our_count = symbol_count(&redirection.ours);
    const size_t their_count = symbol_count(&theirs);
    for (size_t i = 0; i < their_count; i++) {
        ElfW(Sym) *symbol = &theirs.symbols[i];
        const ElfW(Addr) function = object->dlpi_addr + symbol->st_value;
        const ElfW(Addr) mark = is_defined_function(symbol)
                                    ? our_mark(&redirection, &theirs.names[symbol->st_name])
                                    : 0;
        if (!mark || mark == function)
            continue;
        overwrite(object, &symbol->st_value, mark - object->dlpi_addr);
        redirection.lowest = redirection.lowest ? MIN(redirection.lowest, function) : function;
        redirection.highest = MAX(redirection.highest, function);
    }
    if (redirection.lowest)
        dl_iterate_phdr(rebind_object, &redirection);
    return 0;
}

/* Ends the walk with 1 at the shim, or with -1 if nothing was loaded since the last walk. */
static int find_shim(struct dl_phdr_info *object, size_t size, void *shim)
{
    static unsigned long long known_loads;
    (void)size;
    if (object->dlpi_adds == known_loads)
        return -1;
    if (!object_is_named(object, "libctrstat-markers.so"))
        return 0;
    known_loads = object->dlpi_adds;
    *(struct dl_phdr_info *)shim = *object;
    return 1;
}

/*
 * The start-up code that the C library links into every shared object calls this function of
 * gprof's, if there is one. That is after dlopen() has loaded the object, and before it returns.
 */
EXPORTED void on_load(void) __asm__("__gmon_start__");
void on_load(void)
{
    const int programs_errno = errno;
    struct dl_phdr_info shim;
    if (dl_iterate_phdr(find_shim, &shim) == 1)
        dl_iterate_phdr(redirect_object, &shim);
    errno = programs_errno;
}
