package hbulk;

import java.io.File;
import java.io.IOException;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * The {@link Oracle}, logged in from a keytab if the settings on the classpath ask for Kerberos.
 *
 * <p>Arguments: LIFETIME_SECONDS KRB5_CONF PRINCIPAL KEYTAB.
 */
public final class SecureOracle {
  private SecureOracle() {}

  public static void main(String[] args) throws IOException {
    Loopback.callThisMachineLocalhost(new File("."));
    System.setProperty("java.security.krb5.conf", args[1]);
    UserGroupInformation.loginUserFromKeytab(args[2], args[3]);
    Oracle.main(args);
  }
}
