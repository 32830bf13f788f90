"""What faces the network: the web application, its routes, its sockets and its guards."""
