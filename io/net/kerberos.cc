#include "io/net/kerberos.h"

#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>

#include <array>

#include "base/local_file.h"
#include "base/random_name.h"
#include "base/shared_library.h"
#include "io/file_system.h"

namespace hbulk {
namespace {

struct LibGssapi : SharedLibrary {
  LibGssapi() : SharedLibrary("libgssapi_krb5.so.2", "libgssapi-krb5-2") {}
  HB_IMPORT(gss_import_name);
  HB_IMPORT(gss_display_name);
  HB_IMPORT(gss_release_name);
  HB_IMPORT(gss_acquire_cred_from);
  HB_IMPORT(gss_inquire_cred);
  HB_IMPORT(gss_release_cred);
  HB_IMPORT(gss_display_status);
  HB_IMPORT(gss_release_buffer);
  HB_IMPORT(gss_krb5_ccache_name);
  HB_IMPORT(gss_mech_set_krb5);
};

// Checks once that there is a valid ticket, and frees what GSSAPI hands out.
class TicketCheck {
 public:
  explicit TicketCheck(const LibGssapi& gss) : gss_(gss) {}
  TicketCheck(const TicketCheck&) = delete;
  TicketCheck& operator=(const TicketCheck&) = delete;
  ~TicketCheck() {
    gss_.gss_release_name(&minor_, &wanted_);
    gss_.gss_release_name(&minor_, &found_);
    gss_.gss_release_cred(&minor_, &credential_);
  }

  // With a keytab in `store`, GSSAPI gets a new ticket once half of the last one's life is over.
  Result<std::string> Run(std::string principal, gss_const_key_value_set_t store) {
    gss_buffer_desc text{principal.size(), principal.data()};
    if (!principal.empty()) HB_TRY(Check(gss_.gss_import_name(&minor_, &text, nullptr, &wanted_)));
    HB_TRY(Check(gss_.gss_acquire_cred_from(&minor_, wanted_, GSS_C_INDEFINITE,
                                            *gss_.gss_mech_set_krb5, GSS_C_INITIATE, store,
                                            &credential_, nullptr, nullptr)));
    OM_uint32 seconds_left = 0;
    HB_TRY(Check(
        gss_.gss_inquire_cred(&minor_, credential_, &found_, &seconds_left, nullptr, nullptr)));
    if (seconds_left == 0) return Check(GSS_S_CREDENTIALS_EXPIRED);
    HB_TRY(Check(gss_.gss_display_name(&minor_, found_, &text, nullptr)));
    return Take(text);
  }

 private:
  std::string Take(gss_buffer_desc& buffer) {
    std::string text(static_cast<const char*>(buffer.value), buffer.length);
    gss_.gss_release_buffer(&minor_, &buffer);
    return text;
  }

  Status Check(OM_uint32 major) {
    if (major == GSS_S_COMPLETE) return {};
    if (major == GSS_S_CREDENTIALS_EXPIRED) return IoError("the ticket has expired");
    gss_buffer_desc text{};
    OM_uint32 more = 0;
    const OM_uint32 detail = minor_;
    gss_.gss_display_status(&minor_, detail != 0 ? detail : major,
                            detail != 0 ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, nullptr, &more, &text);
    return IoError("{}", Take(text));
  }

  const LibGssapi& gss_;
  OM_uint32 minor_ = 0;
  gss_name_t wanted_ = nullptr;
  gss_name_t found_ = nullptr;
  gss_cred_id_t credential_ = nullptr;
};

}  // namespace

Kerberos::Kerberos(std::string keytab, std::string principal)
    : keytab_(std::move(keytab)),
      principal_(std::move(principal)),
      cache_("MEMORY:" + RandomName()) {}

Result<std::string> Kerberos::Use() {
  HB_ASSIGN(const LibGssapi* gss, SharedLibrary::Get<LibGssapi>());
  const std::lock_guard lock(mutex_);
  OM_uint32 ignored = 0;
  gss->gss_krb5_ccache_name(&ignored, keytab_.empty() ? nullptr : cache_.c_str(), nullptr);
  if (keytab_.empty()) {
    Result<std::string> user = TicketCheck(*gss).Run("", nullptr);
    if (user.ok()) return user;
    return IoError(
        "this cluster needs a Kerberos ticket: {}; run kinit, or give --keytab and --principal",
        user.status().message());
  }
  HB_TRY(LocalFiles().OpenStream(keytab_).status());
  const std::string keytab = "FILE:" + keytab_;
  std::array<gss_key_value_element_desc, 2> places{
      {{"client_keytab", keytab.c_str()}, {"ccache", cache_.c_str()}}};
  const gss_key_value_set_desc store{places.size(), places.data()};
  Result<std::string> user = TicketCheck(*gss).Run(principal_, &store);
  if (user.ok()) return user;
  return IoError(
      "cannot get a Kerberos ticket from {0}: {1}; --principal must be one that `klist -k {0}` "
      "lists",
      keytab_, user.status().message());
}

}  // namespace hbulk
